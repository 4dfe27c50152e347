package snapshot

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The limits on each JSON part. The largest estate's parts take about 200 MiB, and pack 50 times.
const (
	maxJSONBytes = 512 << 20
	maxPacking   = 300
)

// errLongList ends the reading of a part at a list that has passed its limit.
var errLongList = errors.New("a list is too long")

// fields has a decoder for some of the keys of a JSON object.
type fields map[string]func(*jsontext.Decoder) error

// readJSON decodes a part in one pass: the keys in own by their decoders, and the others into rest.
// This decoder is faster than encoding/json, and no other work can start before the estate is read.
func readJSON(archive *zip.Reader, name string, own fields, rest any) error {
	part := partOf(archive, name)
	if part == nil {
		return damaged(fmt.Errorf("it has no %s", name))
	}
	size := part.UncompressedSize64
	if size > maxJSONBytes || size > 16<<20 && size/maxPacking > part.CompressedSize64 {
		return fmt.Errorf("%s unpacks to %d MiB, past the limit of %d MiB or %d times its packed size: "+
			"collect fewer clusters at a time", name, size>>20, maxJSONBytes>>20, maxPacking)
	}
	text, err := part.Open()
	if err == nil {
		defer text.Close()
		err = decodeObject(jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true)), own, rest)
	}
	if err != nil {
		return damaged(fmt.Errorf("%s: %w", name, err))
	}
	return nil
}

func decodeObject(d *jsontext.Decoder, own fields, rest any) error {
	if start, _ := d.ReadToken(); start.Kind() != '{' {
		return errors.New("it is not a JSON object")
	}
	others := map[string]jsontext.Value{}
	for d.PeekKind() != '}' {
		token, err := d.ReadToken()
		if err != nil {
			return err
		}
		if key := token.String(); own[key] != nil {
			err = own[key](d)
		} else {
			var value jsontext.Value
			value, err = d.ReadValue()
			others[key] = value.Clone()
		}
		if err != nil {
			return err
		}
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	// Reading to the end also compares the part's checksum.
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.Join(errors.New("it does not end properly"), err)
	}
	text, err := json.Marshal(others)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, rest)
}

// listOf decodes a list, and stops one item past limit, since a few bytes of JSON can stand for a
// large struct.
func listOf[L ~[]T, T any](list *L, limit int) func(*jsontext.Decoder) error {
	return func(d *jsontext.Decoder) error {
		if start, err := d.ReadToken(); err != nil || start.Kind() == 'n' {
			return err
		} else if start.Kind() != '[' {
			return errors.New("a list is not a JSON array")
		}
		for d.PeekKind() != ']' {
			if *list = append(*list, *new(T)); len(*list) > limit {
				return errLongList
			}
			if err := json.UnmarshalDecode(d, &(*list)[len(*list)-1]); err != nil {
				return err
			}
		}
		_, err := d.ReadToken()
		return err
	}
}
