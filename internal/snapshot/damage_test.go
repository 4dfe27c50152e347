package snapshot

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"headroom/internal/estate"
	"headroom/internal/testenv"
)

func contentOf(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// repack replaces one part of a snapshot, with valid checksums.
func repack(t testing.TB, snapshot []byte, name, content string, method uint16) string {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	from, err := zip.NewReader(bytes.NewReader(snapshot), int64(len(snapshot)))
	check(err)
	var out bytes.Buffer
	to := zip.NewWriter(&out)
	for _, f := range from.File {
		if f.Name != name {
			check(to.Copy(f))
		}
	}
	part, err := to.CreateHeader(fileHeader(name, method))
	check(err)
	_, err = part.Write([]byte(content))
	check(err)
	check(to.Close())
	return out.String()
}

// readWhole opens a snapshot and reads the series that the tests put in it.
func readWhole(t testing.TB, content string) ([]estate.Series, error) {
	s, err := Open(testenv.File(t, "estate.zip", content))
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return s.Read("vc/vm-1", estate.CPUUsageMHz, nil)
}

func TestRefusals(t *testing.T) {
	whole := contentOf(t, create(t, walk(1, 50, 300)))
	with := func(name, content string) string { return repack(t, whole, name, content, zip.Deflate) }
	for _, c := range []struct{ content, want string }{
		{"", "not a headroom snapshot"},
		{string(whole[:len(whole)/2]), "cut off or damaged"},
		{with(manifestName, `{"format": 99, "series": {}, "warnings": 3}`), "format 99, and this headroom reads up to format"},
		{with(manifestName, `{}`), "no format version"},
		{with(manifestName, `{"format": 1, "series": []}`), "does not match"},
		{with(manifestName, `{"format": 1, "series": [{"samples": 99999999999, "interval_sec": 1, "divisor": 1}]}`), "does not match"},
		{with(estateName, `{"hosts": [`+strings.Repeat("{},", estate.MaxHosts)+`{}]}`), "limit of 10000 hosts"},
		{with(estateName, strings.Repeat(" ", 17<<20)), "times its packed size"},
		{with(estateName, `{"hosts": 1}`), "cut off or damaged"},
		{with(samplesName, "PAR1"), "zip -0"},
		{repack(t, whole, samplesName, "PAR1", zip.Store), "cut off or damaged"},
	} {
		if _, err := readWhole(t, c.content); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestImpossibleSamplesAreReportedOrRefused(t *testing.T) {
	for want, series := range map[string]estate.Series{
		"0 <nil>":       {Times: []int64{300}, Values: []float32{1.1}},
		"1 <nil>":       {Times: []int64{300}, Values: []float32{36.5}},
		"in the future": {Times: []int64{time.Now().AddDate(0, 0, 2).Unix()}, Values: []float32{0.5}},
	} {
		series.EntityID, series.Metric, series.IntervalSec = "h", estate.CPUUsage, 300
		s, reports := open(t, create(t, series)), 0
		s.OnImpossible = func() { reports++ }
		if _, err := s.Read("h", estate.CPUUsage, nil); !strings.Contains(fmt.Sprint(reports, err), want) {
			t.Errorf("got %d reports and %v, want %q", reports, err, want)
		}
	}
}

func TestAValueBelowZeroIsSeenAtAnyPlace(t *testing.T) {
	for at := range 7 {
		stored, values := []int32{1, 2, 3, 4, 5, 6, 7}, make([]float32, 7)
		stored[at] = -1
		if bits := convert(values, stored); int32(bits) >= 0 || values[at] != -1 {
			t.Errorf("%v gives %v and the bits %x", stored, values, bits)
		}
	}
}

func TestSeriesWithTheSameTimesDoNotShareThem(t *testing.T) {
	all := []estate.Series{walk(1, 50, 300), walk(2, 50, 300), walk(3, 50, 300), walk(4, 50, 20)}
	s := open(t, create(t, all...))
	for _, want := range all {
		got, err := s.Read(want.EntityID, want.Metric, nil)
		if err != nil || !reflect.DeepEqual(got, []estate.Series{want}) {
			t.Fatal(got, err)
		}
		clear(got[0].Times)
	}
}

func TestAChangedByteIsRefusedOrHarmless(t *testing.T) {
	want := walk(1, 50, 300)
	whole := contentOf(t, create(t, want))
	for at := 0; at < len(whole); at += 3 {
		changed := bytes.Clone(whole)
		changed[at] ^= 0x10
		if got, err := readWhole(t, string(changed)); err == nil && !reflect.DeepEqual(got, []estate.Series{want}) {
			t.Errorf("byte %d changed the samples unnoticed", at)
		}
	}
}

func FuzzManifest(f *testing.F) {
	whole := contentOf(f, create(f, walk(1, 50, 300)))
	const entry = `{"entity_id":"vc/vm-1","metric":"cpu.usage_mhz","interval_sec":300,"divisor":1,"samples":`
	f.Add(`{"format":1,"series":[` + entry + `50}]}`)
	f.Add(`{"format":1,"series":[` + entry + `20},` + entry + `30}]}`)
	f.Fuzz(func(t *testing.T, manifest string) {
		got, _ := readWhole(t, repack(t, whole, manifestName, manifest, zip.Store))
		for _, s := range got {
			if err := checkSeries(s); err != nil {
				t.Error(err)
			}
		}
	})
}

// FuzzEstate demands that only valid JSON is accepted as estate.json.
func FuzzEstate(f *testing.F) {
	whole := contentOf(f, create(f, walk(1, 50, 300)))
	f.Add(`{"sources":[{"id":"vc"}],"clusters":null,"hosts":[{"id":"h","usage":0.5}],"vms":[],"guests":[{}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Open(testenv.File(t, "estate.zip", repack(t, whole, estateName, text, zip.Store)))
		if err != nil {
			return
		}
		defer s.Close()
		if !json.Valid([]byte(text)) {
			t.Errorf("%q was accepted", text)
		}
	})
}
