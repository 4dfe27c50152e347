package snapshot

import (
	"archive/zip"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"headroom/internal/estate"
)

// samples is samples.parquet, with the place of each series in it.
type samples struct {
	groups   []parquet.RowGroup
	byEntity map[string][]seriesPlace
	grids    grids
}

type seriesPlace struct {
	*seriesEntry
	group    parquet.RowGroup
	firstRow int64
}

func (s *samples) open(file io.ReaderAt, part *zip.File) (err error) {
	defer recoverDamage(&err)
	switch {
	case part == nil:
		return damaged(fmt.Errorf("it has no %s", samplesName))
	case part.Method != zip.Store:
		return fmt.Errorf("%s has been compressed again: pack the three files with 'zip -0'", samplesName)
	}
	// Parquet's checksums leave out the footer and the page index, where damage would misplace series.
	if err := copyPart(io.Discard, part); err != nil {
		return damaged(err)
	}
	offset, err := part.DataOffset()
	if err != nil {
		return damaged(err)
	}
	size := int64(part.UncompressedSize64)
	s.grids.file = io.NewSectionReader(file, offset, size)
	table, err := parquet.OpenFile(s.grids.file, size,
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return damaged(err)
	}
	if !parquet.EqualNodes(table.Schema(), schema) {
		return damaged(fmt.Errorf("%s has other columns than series, time and value", samplesName))
	}
	s.groups = table.RowGroups()
	for _, group := range s.groups {
		// Seeking uses a column's index of pages once it has been loaded.
		for _, chunk := range group.ColumnChunks()[timeColumn:] {
			if _, err := chunk.OffsetIndex(); err != nil {
				return damaged(err)
			}
		}
	}
	return nil
}

// locate finds each series by counting rows.
func (s *samples) locate(series []seriesEntry) error {
	mismatch := damaged(fmt.Errorf("%s does not match %s", manifestName, samplesName))
	s.byEntity = map[string][]seriesPlace{}
	groups, row := s.groups, int64(0)
	for i := range series {
		entry := &series[i]
		if len(groups) == 0 || entry.Samples < 1 || int64(entry.Samples) > groups[0].NumRows()-row ||
			entry.IntervalSec < 1 || entry.Divisor < 1 {
			return mismatch
		}
		s.byEntity[entry.EntityID] = append(s.byEntity[entry.EntityID], seriesPlace{entry, groups[0], row})
		if row += int64(entry.Samples); row == groups[0].NumRows() {
			groups, row = groups[1:], 0
		}
	}
	if len(groups) > 0 {
		return mismatch
	}
	for _, places := range s.byEntity {
		slices.SortFunc(places, func(a, b seriesPlace) int { return a.IntervalSec - b.IntervalSec })
	}
	return nil
}

// mostShare is beyond what turbo can add to a share of a CPU.
const mostShare = 1.5

// Read implements estate.History.
func (s *Snapshot) Read(entityID string, metric estate.Metric, reuse []estate.Series) ([]estate.Series, error) {
	found := reuse[:0]
	for _, place := range s.samples.byEntity[entityID] {
		if place.Metric != metric {
			continue
		}
		found = slices.Grow(found, 1)[:len(found)+1]
		series := &found[len(found)-1]
		series.EntityID, series.Metric, series.IntervalSec = entityID, metric, place.IntervalSec
		highest, err := place.read(series, &s.samples.grids)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.path, err)
		}
		if highest > mostShare && divisorOf(metric) > 1 && s.OnImpossible != nil {
			s.reported.Do(s.OnImpossible)
		}
		if last := series.Times[len(series.Times)-1]; last > s.latest {
			return nil, fmt.Errorf("%s has a sample from %s, which is in the future: check the clocks of this machine and of the "+
				"server that it came from, then collect it again", s.path, time.Unix(last, 0).UTC().Format(time.DateOnly))
		}
	}
	return found, nil
}

func (p seriesPlace) read(into *estate.Series, known *grids) (highest float64, err error) {
	defer recoverDamage(&err)
	if into.Times, err = p.readTimes(into.Times[:0], known); err == nil {
		into.Values, highest, err = p.readValues(into.Values[:0])
	}
	if err == nil && (len(into.Times) != p.Samples || len(into.Values) != p.Samples) {
		err = fmt.Errorf("series %d does not match its pages", p.Series)
	}
	if err != nil {
		return 0, damaged(err)
	}
	return highest, nil
}

func (p seriesPlace) readTimes(times []int64, known *grids) ([]int64, error) {
	pages, err := p.group.ColumnChunks()[timeColumn].OffsetIndex()
	if err != nil {
		return nil, err
	}
	key := known.key(pages, p.group.NumRows(), p.firstRow, int64(p.Samples))
	if grid := known.get(key); grid != nil {
		return append(times, grid...), nil
	}
	err = p.eachPage(timeColumn, func(page encoding.Values) {
		for _, millis := range page.Int64() {
			times = append(times, millis/1000)
		}
	})
	if err != nil {
		return nil, err
	}
	for i := 1; i < len(times); i++ {
		if times[i] <= times[i-1] {
			return nil, fmt.Errorf("the times of series %d are out of order", p.Series)
		}
	}
	known.put(key, times)
	return times, nil
}

// readValues also returns the highest value, if the values are shares. It refuses a value below zero, which Writer never stores.
func (p seriesPlace) readValues(values []float32) ([]float32, float64, error) {
	unit, highest := 1/p.Divisor, uint32(0) // in which a negative number is very high
	err := p.eachPage(valueColumn, func(page encoding.Values) {
		stored, from := page.Int32(), len(values)
		values = slices.Grow(values, len(stored))[:from+len(stored)]
		if divisorOf(p.Metric) == 1 && unit == 1 {
			highest |= convert(values[from:], stored)
		} else {
			highest = max(highest, scale(values[from:], stored, unit))
		}
	})
	if err == nil && highest > math.MaxInt32 {
		err = fmt.Errorf("%s of %s has a value below zero", p.Metric, p.EntityID)
	}
	return values, float64(highest) * unit, err
}

// convert serves the VMs' MHz, which are most of a history. It returns every bit that some value has.
func convert(to []float32, stored []int32) uint32 {
	var bits int32
	for ; len(stored) >= 4 && len(to) >= 4; stored, to = stored[4:], to[4:] {
		a, b, c, d := stored[0], stored[1], stored[2], stored[3]
		to[0], to[1], to[2], to[3] = float32(a), float32(b), float32(c), float32(d)
		bits |= a | b | c | d
	}
	for i, v := range stored {
		to[i], bits = float32(v), bits|v
	}
	return uint32(bits)
}

func scale(to []float32, stored []int32, unit float64) (highest uint32) {
	to = to[:len(stored)]
	for i, v := range stored {
		to[i], highest = float32(float64(v)*unit), max(highest, uint32(v))
	}
	return highest
}

// eachPage shows visit the series' pages of one column. It must not keep them.
func (p seriesPlace) eachPage(column int, visit func(encoding.Values)) error {
	pages := p.group.ColumnChunks()[column].Pages()
	defer pages.Close()
	if err := pages.SeekToRow(p.firstRow); err != nil {
		return err
	}
	for left := int64(p.Samples); left > 0; {
		page, err := pages.ReadPage()
		if err != nil {
			return err
		}
		left -= page.NumRows()
		visit(page.Data())
		parquet.Release(page)
	}
	return nil
}

// recoverDamage turns parquet-go's panics on malformed files into an error.
func recoverDamage(err *error) {
	if fault := recover(); fault != nil {
		*err = damaged(fmt.Errorf("%v", fault))
	}
}
