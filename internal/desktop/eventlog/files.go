package eventlog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"headroom/internal/codes"
	"headroom/internal/result"
	"headroom/internal/textfile"
)

// ErrNotALog is a file that is neither an .evtx file nor events as XML.
var ErrNotALog = errors.New("not an event log: give an .evtx file, or the output of wevtutil qe LOG /f:xml")

// Reader passes events to a sink, and keeps count of them and of what went wrong.
type Reader struct {
	Sink Sink
	// Encoding is that of XML files without a byte order mark; see textfile.Open.
	Encoding string
	// Other, if set, is offered each file that is not an event log. It returns ErrNotALog to decline.
	Other func(path string) (Source, error)
	// LogIsOn, if set, is told of each fetched log that is on, whether or not it had events to send.
	LogIsOn func(computer, channel string)

	Sources  result.List[Source]
	Warnings result.Notes
}

// Source is one file or machine that was read.
type Source struct {
	Name    string `json:"name"`
	Records int    `json:"records"`
	// Unreadable counts the records that are known to be damaged or missing.
	Unreadable int `json:"unreadable"`
}

// ReadPaths reads files, and the logs in folders and their subfolders. A file that was named must
// be a log; one in a folder that is not is passed over with a warning.
func (r *Reader) ReadPaths(ctx context.Context, paths []string, progress func(done, total int)) error {
	files, err := list(paths)
	if err != nil {
		return err
	}
	var skipped []string
	for i, path := range files {
		progress(i, len(files))
		err := r.readFile(ctx, path)
		if errors.Is(err, ErrNotALog) && r.Other != nil {
			var source Source
			if source, err = r.Other(path); err == nil {
				r.Sources = append(r.Sources, source)
			}
		}
		switch {
		case errors.Is(err, ErrNotALog) && slices.Contains(paths, path):
			return fmt.Errorf("%s: %w", path, err)
		case errors.Is(err, ErrNotALog):
			skipped = append(skipped, path)
		case err != nil:
			return err
		}
	}
	if len(paths) > 0 && len(skipped) == len(files) {
		return fmt.Errorf("%s: no event logs there: copy them from C:\\Windows\\System32\\winevt\\Logs", result.Some(paths))
	}
	if len(skipped) > 0 {
		r.Warnings.Addf(codes.NotALog, "Left out these files, which are not event logs: %s.", result.Some(skipped))
	}
	return nil
}

// list replaces each folder with the files under it.
func list(paths []string) ([]string, error) {
	var files []string
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, root)
			continue
		}
		err = fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
			path := filepath.Join(root, name)
			if info, statErr := os.Stat(path); statErr == nil && info.Mode().IsRegular() {
				files = append(files, path)
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", root, err)
		}
	}
	return files, nil
}

func (r *Reader) readFile(ctx context.Context, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	head := make([]byte, fileHeaderSize+len(chunkMagic))
	if _, err := f.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%w: a log must be a file, not a pipe", err)
	}
	var t tally
	// A log whose own header is damaged is still known by its first chunk.
	if bytes.HasPrefix(head, []byte(fileMagic)) || bytes.HasSuffix(head, []byte(chunkMagic)) {
		t, err = readEVTX(ctx, f, r.Sink)
	} else {
		t, err = r.readText(ctx, path)
	}
	if err == nil {
		r.count(path, t)
	}
	return err
}

func (r *Reader) readText(ctx context.Context, path string) (tally, error) {
	head, err := textfile.Head(path, r.Encoding, 4096)
	if err != nil {
		return tally{}, err
	}
	// wevtutil writes nothing at all for a log without events.
	empty := len(bytes.TrimSpace(head)) == 0 && len(head) < 4096 && strings.EqualFold(filepath.Ext(path), ".xml")
	events := bytes.Contains(head, []byte("<Events")) || bytes.Contains(head, []byte("<Event")) && bytes.Contains(head, eventStart)
	if !empty && !events {
		return tally{}, ErrNotALog
	}
	text, err := textfile.Open(path, r.Encoding)
	if err != nil {
		return tally{}, err
	}
	defer text.Close()
	return readXML(ctx, text, r.Sink)
}

func (r *Reader) count(name string, t tally) {
	r.Sources = append(r.Sources, Source{Name: name, Records: t.read, Unreadable: t.lost})
	if t.lost > 0 || t.altered > 0 {
		doubt := ""
		if t.altered > 0 {
			doubt = fmt.Sprintf(" In %s of 64 KiB, more may be missing or altered.", result.Count(t.altered, "block"))
		}
		r.Warnings.Addf(codes.DamagedLog, "%s is damaged: %s read, %s unreadable.%s Export the log again if you can.",
			name, result.Count(t.read, "record"), result.Number(t.lost), doubt)
	}
	if t.garbled {
		r.Warnings.Addf(codes.Encoding, "%s has characters that could not be decoded: "+
			"name its code page with --encoding, or export it with wevtutil's /uni:true.", name)
	}
}
