package browser

import (
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// Resize sets the width of the window, in CSS pixels, and loads the page again.
func (p Page) Resize(width int64) {
	p.t.Helper()
	if _, err := chromedp.Run(p.ctx, chromedp.EmulateViewport(width, 900)); err != nil {
		p.t.Fatal(err)
	}
	if _, err := chromedp.Run(p.ctx, chromedp.Reload()); err != nil {
		p.t.Fatal(err)
	}
}

// Emulate shows the page on a medium, "screen" or "print", in a colour scheme, "light" or "dark".
func (p Page) Emulate(medium, scheme string) {
	p.t.Helper()
	if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Media: medium, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}); err != nil {
		p.t.Fatal(err)
	}
}

// Type replaces the text of an input, which a CSS selector names, by pressing keys.
func (p Page) Type(selector, text string) {
	p.t.Helper()
	p.Eval("(input => { input.focus(); input.select() })(document.querySelector(`" + selector + "`))")
	p.Press("\b" + text)
}

// Press sends keys to whatever has the focus. Package kb of chromedp names the special ones.
func (p Page) Press(keys string) {
	p.t.Helper()
	if _, err := chromedp.Run(p.ctx, chromedp.KeyEvent(keys)); err != nil {
		p.t.Fatal(err)
	}
}

// tooWide names the first thing that scrolls sideways. The page lays its tables out for a phone when
// the browser next draws it, which this does not wait for.
const tooWide = `(stackAll(), [document.documentElement, ...document.querySelectorAll(".scroll")]
	.find(e => e.scrollWidth > e.clientWidth + 1)?.innerText.slice(0, 200) ?? "")`

func (p Page) checkOnAPhone() {
	p.t.Helper()
	if _, err := chromedp.Run(p.ctx, chromedp.EmulateViewport(390, 900)); err != nil {
		p.t.Fatal(err)
	}
	if text := p.Eval(tooWide); text != "" {
		p.t.Errorf("at 390 px, this scrolls sideways: %q", text)
	}
	if _, err := chromedp.Run(p.ctx, chromedp.EmulateViewport(1280, 900)); err != nil {
		p.t.Fatal(err)
	}
}
