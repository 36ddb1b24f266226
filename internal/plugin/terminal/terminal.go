// Package terminal is the plugin's only way to its output. Whatever a cluster or a repository holds passes
// through it as text: it cannot move the cursor, start a line or reverse one.
package terminal

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/tenure-operator/tenure/internal/objects"
)

// Style is a colour, as its ANSI code.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Printer writes to one stream. What it prints shows after Flush.
type Printer struct {
	out              *bufio.Writer
	terminal, colour bool
}

// New returns a Printer, which uses colour only on a terminal, and not if NO_COLOR is set.
func New(out io.Writer) *Printer {
	attached := Is(out)
	return &Printer{out: bufio.NewWriter(out), terminal: attached, colour: attached && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Flush shows what was printed, and returns the first error in writing it.
func (p *Printer) Flush() error { return p.out.Flush() }

// Linef prints one line.
func (p *Printer) Linef(style Style, format string, args ...any) {
	fmt.Fprintln(p.out, p.paint(style, Escape(fmt.Sprintf(format, args...))))
}

// Blank prints an empty line.
func (p *Printer) Blank() { fmt.Fprintln(p.out) }

// Prompt shows a question, and stays on its line.
func (p *Printer) Prompt(question string) error {
	fmt.Fprint(p.out, p.paint(Bold, Escape(question)))
	return p.Flush()
}

// Row is one line of a table.
type Row struct {
	Style Style
	Cells []string
}

// Table prints rows in columns.
func (p *Printer) Table(rows []Row) {
	const gap = 3
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row.Cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(Escape(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row.Cells {
			fmt.Fprintf(&line, "%-*s", widths[i]+gap, Escape(cell))
		}
		p.Linef(row.Style, "%s", strings.TrimRight(line.String(), " "))
	}
}

// JSON prints a value. The escapes are JSON's own, so a program reads back the very same strings.
func (p *Printer) JSON(value any) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	fmt.Fprintln(p.out, escape(string(encoded), "\n"))
	return err
}

// YAML prints a value.
func (p *Printer) YAML(value any) error {
	text, err := objects.ToYAML(value)
	fmt.Fprint(p.out, escape(text, "\n"))
	return err
}

// Script prints text that a program is to run, and that only a terminal gets escaped.
func (p *Printer) Script(text string) {
	if p.terminal {
		text = escape(text, "\n\t")
	}
	fmt.Fprint(p.out, text)
}

func (p *Printer) paint(style Style, text string) string {
	if !p.colour || style == Plain {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Escape writes each control character as \uXXXX: C0, C1, line separators and those that steer bidirectional text.
func Escape(text string) string { return escape(text, "") }

func escape(text, allowed string) string {
	var safe strings.Builder
	safe.Grow(len(text))
	// A byte that is not UTF-8 comes as U+FFFD, so no raw C1 code gets through.
	for _, r := range text {
		if isControl(r) && !strings.ContainsRune(allowed, r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
