package manifest

import (
	"fmt"
	"io"
)

// ReadStream reads the objects of one file that is in no repository. name is only for its format and for positions.
func ReadStream(name string, stream io.Reader) (*Result, error) {
	data, err := io.ReadAll(io.LimitReader(stream, MaxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", name, MaxFileBytes>>20)
	}
	found, result := parse(data, formatOf(name)), &Result{}
	result.add(name, found)
	return result, new(tally).add(found)
}
