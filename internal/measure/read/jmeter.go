package read

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unique"

	"gonum.org/v1/gonum/stat"

	"headroom/internal/codes"
	"headroom/internal/measure/ramp"
	"headroom/internal/measure/runs"
	"headroom/internal/table"
	"headroom/internal/textfile"
)

// maxLabels is the most kinds of request that get a metric of their own.
const maxLabels = 50

// request is one of a JMeter log's samples.
type request struct {
	runs.Sample
	label  unique.Handle[string]
	failed bool
}

func (f *file) addRequests(requests []request) {
	for _, part := range splitRuns(f, requests, func(r request) runs.Sample { return r.Sample }) {
		j := newJMeterRun()
		j.samples = make([]runs.Sample, 0, len(part))
		for _, r := range part {
			j.add(r.Sample, r.label.Value(), r.failed)
		}
		f.addJMeterRun(j)
	}
}

func refuseHeadlessJMeter(f *file) error {
	return fmt.Errorf("%s looks like a JMeter log without its header, and the order of its columns depends on JMeter's settings. "+
		"Add a first line that names them, starting timeStamp,elapsed,label; or run JMeter with "+
		"-Jjmeter.save.saveservice.print_field_names=true", f.path)
}

// jmeterRun gathers the samples of one run.
type jmeterRun struct {
	samples []runs.Sample
	errors  runs.Series
	labels  []*runs.Series
	byLabel map[string]*runs.Series
}

func newJMeterRun() *jmeterRun {
	return &jmeterRun{
		errors:  runs.Series{Label: runs.Label{Name: "errors", Unit: "%", Better: runs.Lower}},
		byLabel: map[string]*runs.Series{},
	}
}

func (j *jmeterRun) add(s runs.Sample, label string, failed bool) {
	j.samples = append(j.samples, s)
	if failed {
		j.errors.Add(s.Seconds, 100)
	} else {
		j.errors.Add(s.Seconds, 0)
	}
	if j.byLabel[label] == nil && len(j.labels) <= maxLabels {
		series := &runs.Series{Label: runs.ResponseTime}
		series.Name += " (" + strings.Join(strings.Fields(label), " ") + ")"
		j.labels, j.byLabel[label] = append(j.labels, series), series
	}
	if series := j.byLabel[label]; series != nil {
		series.Add(s.Seconds, s.MS)
	}
}

func (f *file) addJMeterRun(j *jmeterRun) {
	var run runs.Run
	start := run.SetRamp(j.samples)
	if len(j.labels) > 1 {
		run.ThresholdMS = ramp.MixedThreshold(run.Ramp)
	}
	if len(j.labels) > maxLabels {
		f.warnings.Addf(codes.ManyLabels, "%s has more than %d labels, so only their overall figures are shown.", f.path, maxLabels)
		j.labels = nil
	}
	for _, series := range append([]*runs.Series{&j.errors}, j.labels...) {
		series.Rebase(start)
		run.Series = append(run.Series, series)
	}

	ms, end := make([]float64, len(j.samples)), 0.0
	for i, s := range j.samples {
		ms[i], end = s.MS, max(end, s.Seconds+s.MS/1000)
	}
	slices.Sort(ms)
	run.Values = append(run.Values, value("response time p95", "ms", runs.Lower, stat.Quantile(0.95, stat.Empirical, ms, nil)))
	if end > 0 {
		run.Values = append(run.Values, value("throughput", "requests/s", runs.Higher, float64(len(ms))/end))
	}
	f.addRun("", run)
}

func (f *file) readJMeterCSV(t *table.Table) error {
	clock, elapsed, label := newClock(t, "timeStamp"), t.Column("elapsed"), t.Column("label")
	success, threads := t.Column("success"), t.Column("allThreads")
	var requests []request
	var empty skipped
	for t.Next() && f.ctx.Err() == nil {
		ms, measured := t.Float(elapsed)
		if !measured || ms < 0 {
			empty.add(t)
			continue
		}
		at, timed := clock.seconds()
		users, _ := t.Int(threads)
		if !timed || users < 0 {
			return cmp.Or(t.Err(), t.Errorf("the sample has no time, or a negative number of threads: correct the row"))
		}
		succeeded, told := t.Bool(success)
		sample := runs.Sample{Seconds: at, Users: int(users), MS: ms}
		requests = append(requests, request{sample, unique.Make(t.Text(label)), told && !succeeded})
	}
	empty.warn(t, f.warnings)
	f.addRequests(requests)
	return cmp.Or(f.ctx.Err(), t.Err())
}

// readJMeterXML takes the outermost samples. Those inside them are their parts, such as images.
func readJMeterXML(f *file) error {
	text, err := textfile.Open(f.path, f.Encoding)
	if err != nil {
		return err
	}
	defer text.Close()
	var requests []request
	decoder := newXMLDecoder(text)
	for f.ctx.Err() == nil {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if start, ok := token.(xml.StartElement); ok && (start.Name.Local == "httpSample" || start.Name.Local == "sample") {
			var s struct {
				MS      *uint32 `xml:"t,attr"`
				Time    int64   `xml:"ts,attr"`
				Threads uint32  `xml:"na,attr"`
				Label   string  `xml:"lb,attr"`
				Success string  `xml:"s,attr"`
			}
			if err = decoder.DecodeElement(&s, &start); err == nil && s.MS == nil {
				err = errors.New("a sample has no elapsed time")
			} else if err == nil {
				sample := runs.Sample{Seconds: float64(s.Time) / 1000, Users: int(s.Threads), MS: float64(*s.MS)}
				requests = append(requests, request{sample, unique.Make(s.Label), s.Success == "false"})
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w: copy the file again once JMeter has finished", f.path, err)
		}
	}
	f.addRequests(requests)
	return f.ctx.Err()
}

// newXMLDecoder reads text that is UTF-8 by now, whatever its declaration says.
func newXMLDecoder(text io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(text)
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return decoder
}
