//go:build e2e && linux

package hostscripts

import (
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

var (
	debian12 = newImage("bookworm")
	debian13 = newImage("trixie")

	kubernetesVersion = sync.OnceValue(func() string { return shell("", "kubeadm version --output=short") })
)

// image is a release of Debian. Each of its folders is made when it is first asked for.
type image struct {
	// cache holds root/, apt/ and programs/, and outlives the run.
	cache func() string
	// release holds the files of a mirror.
	release func() string
}

func newImage(suite string) *image {
	i := &image{cache: sync.OnceValue(func() string { return cachedImage(suite) })}
	i.release = sync.OnceValue(func() string { return i.build("release.sh") })
	return i
}

func cachedImage(suite string) string {
	recipe := testdata("image.sh")
	name := fmt.Sprintf("%s-%.4x", suite, sha256.Sum256(must(os.ReadFile(recipe))))
	dir := filepath.Join(must(os.UserCacheDir()), "tenure", "hosts", name)
	if _, err := os.Stat(dir); err != nil {
		log.Printf("Making a Debian root in %s, once. That takes about a minute.", dir)
		check(os.MkdirAll(filepath.Dir(dir), 0o750))
		partial := must(os.MkdirTemp(filepath.Dir(dir), "partial-"))
		shell(partial, `"$@"`, recipe, suite)
		check(os.Rename(partial, dir))
	}
	return dir
}

// build runs a recipe that packs the image's programs with Kubernetes', and gives the folder that it filled.
func (i *image) build(recipe string) string {
	dir := must(os.MkdirTemp(work, "files-"))
	shell(dir, `"$@"`, testdata(recipe), filepath.Join(i.cache(), "programs"), kubernetesVersion(), runtime.GOARCH)
	return dir
}

func testdata(name string) string { return must(filepath.Abs(filepath.Join("testdata", name))) }
