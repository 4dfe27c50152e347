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
	const layOut = "document.body.offsetHeight"
	var open, search float64
	var waited time.Duration
	for b.Loop() {
		open += page.WorkSeconds(func() {
			began := time.Now()
			page.Resize(1280)
			page.Eval(layOut)
			waited += time.Since(began)
		})
		search += page.WorkSeconds(func() { page.Type("#find input", "1"); page.Eval(layOut) })
	}
	b.ReportMetric(waited.Seconds()/float64(b.N), "s/open")
	b.ReportMetric(open/float64(b.N), "cpu-s/open")
	b.ReportMetric(search/float64(b.N), "cpu-s/search")
}
