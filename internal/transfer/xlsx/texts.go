package xlsx

import (
	"context"
	"encoding/xml"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"ringlet/internal/transfer/scratch"
)

// textList holds numbered texts in 4 bytes of memory each. The texts themselves go to a temporary file once they are many.
type textList struct {
	limits limits
	// ends has the offset at which each text ends. The first spilled bytes are in file, and the others in tail.
	ends    []uint32
	file    *scratch.File
	spilled int64
	tail    []byte
}

// add returns the text's number.
func (l *textList) add(text string) (int, error) {
	end := l.spilled + int64(len(l.tail)+len(text))
	if len(l.ends) >= l.limits.entries || end > l.limits.textBytes {
		return 0, tooLarge("it has too many distinct texts and hyperlinks for a file of its size")
	}
	l.ends = append(l.ends, uint32(end))
	l.tail = append(l.tail, text...)
	if int64(len(l.tail)) > l.limits.spillAt {
		if err := l.spill(); err != nil {
			return 0, fmt.Errorf("keep the workbook's texts: %w; set TMPDIR to a folder with more room", err)
		}
	}
	return len(l.ends) - 1, nil
}

func (l *textList) spill() (err error) {
	if l.file == nil {
		if l.file, err = scratch.New(""); err != nil {
			return err
		}
	}
	n, err := l.file.Write(l.tail)
	l.spilled += int64(n)
	l.tail = l.tail[:0]
	return err
}

func (l *textList) get(number int) (string, error) {
	var start int64
	if number > 0 {
		start = int64(l.ends[number-1])
	}
	end := int64(l.ends[number])
	if start >= l.spilled {
		return string(l.tail[start-l.spilled : end-l.spilled]), nil
	}
	text := make([]byte, end-start)
	_, err := l.file.ReadAt(text, start)
	return string(text), err
}

func (l *textList) close() error {
	if l.file == nil {
		return nil
	}
	return l.file.Close()
}

func (b *Book) readSharedTexts(ctx context.Context, part string) error {
	return b.elements(ctx, part, func(in *scanner, e xml.StartElement) error {
		if e.Name.Local != "si" {
			return nil
		}
		text, err := in.richText()
		if err != nil {
			return err
		}
		b.sharedTexts++
		_, err = b.texts.add(text)
		return err
	})
}

// escape is how a workbook writes a character that XML cannot hold.
var escape = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

// richText reads a text that may come in runs of different fonts, and leaves out its phonetic reading.
func (in *scanner) richText() (string, error) {
	var all strings.Builder
	err := in.descendants(func(e xml.StartElement) error {
		if e.Name.Local != "t" || in.parent() == "rPh" {
			return nil
		}
		run, err := in.text()
		all.WriteString(run)
		return err
	})
	if !strings.Contains(all.String(), "_x") {
		return all.String(), err
	}
	return escape.ReplaceAllStringFunc(all.String(), func(escaped string) string {
		character, _ := strconv.Unquote(`"\u` + escaped[2:6] + `"`) // half of a surrogate pair is dropped
		return character
	}), err
}
