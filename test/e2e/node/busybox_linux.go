//go:build e2e

package node

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing/fstest"
)

// busyboxImage is also every pod's sandbox, in etc/containerd.toml.
const busyboxImage = "localhost/busybox:1"

// writeBusyboxImage packs the host's static busybox as an image archive.
func writeBusyboxImage(path string) error {
	layer, err := busyboxLayer()
	if err != nil {
		return err
	}
	image, err := archive(fstest.MapFS{
		"layer.tar":     {Data: layer},
		"manifest.json": {Data: fmt.Appendf(nil, `[{"Config": "config.json", "RepoTags": [%q], "Layers": ["layer.tar"]}]`, busyboxImage)},
		"config.json": {Data: fmt.Appendf(nil, `{"os": "linux", "architecture": %q,
			"config": {"Env": ["PATH=/bin"], "Cmd": ["sleep", "infinity"]},
			"rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`, runtime.GOARCH, sha256.Sum256(layer))},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(path, image, 0o600)
}

func busyboxLayer() ([]byte, error) {
	list := exec.CommandContext(context.Background(), "busybox", "--list")
	applets, err := list.Output()
	if err != nil {
		return nil, err
	}
	program, err := os.ReadFile(list.Path)
	if err != nil {
		return nil, err
	}
	root := fstest.MapFS{"tmp": {Mode: fs.ModeDir | fs.ModeSticky | 0o777}}
	for applet := range strings.FieldsSeq(string(applets)) {
		root["bin/"+applet] = &fstest.MapFile{Mode: fs.ModeSymlink | 0o777, Data: []byte("busybox")}
	}
	root["bin/busybox"] = &fstest.MapFile{Mode: 0o755, Data: program}
	return archive(root)
}

func archive(files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	writer := tar.NewWriter(&out)
	if err := writer.AddFS(files); err != nil {
		return nil, err
	}
	err := writer.Close()
	return out.Bytes(), err
}
