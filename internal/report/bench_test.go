package report

import (
	"io"
	"os"
	"testing"
	"time"

	"headroom/internal/testenv/browser"
)

// BenchmarkOpenPage opens the page that HEADROOM_PAGE names in Chromium, and searches it for a name.
// scripts/figures/report.sh gives it the report of the largest estate.
func BenchmarkOpenPage(b *testing.B) {
	html, err := os.ReadFile(os.Getenv("HEADROOM_PAGE"))
	if err != nil {
		b.Skip("needs HEADROOM_PAGE, the path of a page")
	}
	page := browser.Open(b, func(w io.Writer) error {
		_, err := w.Write(html)
		return err
	})
	seconds := func(do func()) float64 {
		began := time.Now()
		do()
		page.Eval("document.body.offsetHeight") // waits for the layout
		return time.Since(began).Seconds()
	}
	var open, search float64
	for b.Loop() {
		open += seconds(func() { page.Resize(1280) }) // which loads the page again
		search += seconds(func() { page.Type("#find input", "1") })
	}
	b.ReportMetric(open/float64(b.N), "s/open")
	b.ReportMetric(search/float64(b.N), "s/search")
}
