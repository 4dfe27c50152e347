package snapshot

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/flate"

	"headroom/internal/estate"
	"headroom/internal/result"
)

// maxSeries allows each host and VM of the largest estate ten series.
const maxSeries = 10 * (estate.MaxHosts + estate.MaxVMs)

// Snapshot is an open snapshot. It implements estate.History.
type Snapshot struct {
	Estate   *estate.Estate
	Warnings result.Notes
	// OnImpossible, if set, is called once, when Read first meets a share that no CPU can reach.
	// Servers do report such values, so they are no sign of damage.
	OnImpossible func()

	reported sync.Once
	path     string
	file     *os.File
	samples  samples
	// latest is the last Unix time at which a sample can have been taken.
	latest int64
}

// Is reports whether path is a snapshot, whole or not.
func Is(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	// A zip file's first name starts at byte 30, and survives when its directory is cut off.
	head, _ := io.ReadAll(io.LimitReader(f, int64(30+len(samplesName))))
	if !bytes.HasPrefix(head, []byte("PK")) {
		return false
	}
	if bytes.HasSuffix(head, []byte(samplesName)) {
		return true
	}
	archive, err := openZip(f)
	return err == nil && partOf(archive, manifestName) != nil
}

// Open reads a snapshot's estate and checks the whole file. Its history is read on demand.
func Open(path string) (*Snapshot, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{path: path, file: file}
	if err := s.load(); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// Close releases the file.
func (s *Snapshot) Close() error { return s.file.Close() }

func (s *Snapshot) load() error {
	archive, err := openZip(s.file)
	switch {
	case err != nil && !Is(s.path):
		return errors.New("this is not a headroom snapshot, or it is empty: make one with 'headroom collect'")
	case err != nil:
		return damaged(err)
	}
	var (
		parts                 sync.WaitGroup
		series                []seriesEntry
		estateErr, samplesErr error
	)
	parts.Go(func() { estateErr = s.loadEstate(archive) })
	parts.Go(func() { samplesErr = s.samples.open(s.file, partOf(archive, samplesName)) })
	series, err = s.loadManifest(archive)
	parts.Wait()
	// The manifest speaks first, because a newer format may have other parts.
	if err := cmp.Or(err, estateErr, samplesErr); err != nil {
		return err
	}
	s.latest = time.Now().Add(estate.ClockSlack).Unix()
	if slices.ContainsFunc(s.Estate.Sources, func(source estate.Source) bool { return source.Generated }) {
		s.latest = math.MaxInt64 // the lab can play the weeks to come
	}
	return s.samples.locate(series)
}

func (s *Snapshot) loadManifest(archive *zip.Reader) (series []seriesEntry, err error) {
	format := 0
	err = readJSON(archive, manifestName, fields{
		"format":   func(d *jsontext.Decoder) error { return json.UnmarshalDecode(d, &format) },
		"warnings": listOf(&s.Warnings, maxSeries), "series": listOf(&series, maxSeries),
	}, new(struct{}))
	switch {
	case err != nil && format == 0:
		return nil, err
	case len(series) > maxSeries:
		err = fmt.Errorf("more than the limit of %d series: collect fewer clusters at a time", maxSeries)
	}
	return series, cmp.Or(result.CheckFormat(document, format), err)
}

func (s *Snapshot) loadEstate(archive *zip.Reader) error {
	e := &estate.Estate{}
	s.Estate = e
	err := readJSON(archive, estateName, fields{
		"clusters": listOf(&e.Clusters, estate.MaxHosts), "hosts": listOf(&e.Hosts, estate.MaxHosts), "vms": listOf(&e.VMs, estate.MaxVMs),
	}, e)
	return cmp.Or(estate.CheckSize(max(len(e.Hosts), len(e.Clusters)), len(e.VMs)), err)
}

// copyPart also checks the part's size and checksum.
func copyPart(to io.Writer, part *zip.File) error {
	r, err := part.Open()
	if err == nil {
		defer r.Close()
		_, err = io.CopyBuffer(struct{ io.Writer }{to}, r, make([]byte, 1<<18))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", part.Name, err)
	}
	return nil
}

func openZip(f *os.File) (*zip.Reader, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(f, info.Size())
	if err == nil {
		archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	}
	return archive, err
}

func partOf(archive *zip.Reader, name string) *zip.File {
	if i := slices.IndexFunc(archive.File, func(f *zip.File) bool { return f.Name == name }); i >= 0 {
		return archive.File[i]
	}
	return nil
}

func damaged(cause error) error {
	return fmt.Errorf("the snapshot is cut off or damaged (%w): copy or collect it again", cause)
}
