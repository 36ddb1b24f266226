package manifest

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

// files are a repository's content by path. A content of "-> target" makes a symbolic link.
type files map[string]string

func (f files) fs() fs.FS {
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return fsys
}

func (f files) read(t *testing.T, options Options) *Result {
	t.Helper()
	result, err := new(Reader).Read(t.Context(), f.fs(), options)
	require.NoError(t, err)
	return result
}

func readOne(t *testing.T, name, content string) *Result {
	t.Helper()
	return files{name: content}.read(t, Options{})
}

// configMap takes four lines.
func configMap(name string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n", name)
}

func names(result *Result) []string {
	var list []string
	for _, document := range result.Documents {
		list = append(list, document.Name)
	}
	return list
}

func requireNames(t *testing.T, result *Result, want ...string) {
	t.Helper()
	require.Empty(t, result.Failures)
	require.Equal(t, want, names(result))
}

func requireFailure(t *testing.T, result *Result, position, words string) {
	t.Helper()
	require.Len(t, result.Failures, 1, "skipped: %v", result.Skipped)
	require.Contains(t, result.Failures[0].Cause, words)
	require.Equal(t, position, result.Failures[0].String(), result.Failures[0].Cause)
}

const sopsSecret = `apiVersion: v1
kind: Secret
metadata:
  name: db
stringData:
  password: ENC[AES256_GCM,data:c2VjcmV0,iv:aXY=,tag:dGFn,type:str]
sops:
  mac: ENC[AES256_GCM,data:bWFj,iv:aXY=,tag:dGFn,type:str]
  version: 3.9.0
`

// aliasBomb is a few hundred bytes that expand to a billion values.
func aliasBomb() string {
	bomb := "l0: &l0 [lol]\n"
	for level := 1; level < 10; level++ {
		bomb += fmt.Sprintf("l%d: &l%[1]d [%s]\n", level, strings.Repeat(fmt.Sprintf("*l%d,", level-1), 10))
	}
	return bomb
}
