//go:build e2e && linux

package hostscripts

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// plainRepo holds the bundle as imgpkg pushes it, and indexedRepo behind an index, as buildx does.
	plainRepo   = "registry.test/byoh"
	indexedRepo = "registry.test/multi/arch"
)

// registrySocket reaches Debian's build of the reference OCI registry.
var registrySocket = &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
	return (&net.Dialer{}).DialContext(ctx, "unix", filepath.Join(work, "registry.sock"))
}}

func startRegistry() (stop func()) {
	config := fmt.Sprintf(`{version: "0.1", storage: {filesystem: {rootdirectory: %[1]s/registry}},
  http: {net: unix, addr: %[1]s/registry.sock}}`, work)
	check(os.WriteFile(filepath.Join(work, "registry.yaml"), []byte(config), 0o600))
	cmd := exec.Command(filepath.Join(debian12.cache(), "programs/usr/bin/docker-registry"), "serve", "registry.yaml")
	cmd.Dir, cmd.SysProcAttr = work, &syscall.SysProcAttr{}
	return background(cmd)
}

// registryWithTokens asks for an anonymous token, as public registries do.
func registryWithTokens() http.HandlerFunc {
	registry := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "registry.test"})
	registry.Transport = registrySocket
	return func(w http.ResponseWriter, r *http.Request) {
		pushBundle()
		repository, granted := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer for-tests.repository:")
		switch {
		case r.URL.Path == "/token":
			_, _ = fmt.Fprintf(w, `{"expires_in": 60, "token": "%s.%s"}`, r.FormValue("service"), r.FormValue("scope"))
		case granted && strings.HasPrefix(r.URL.Path, "/v2/"+strings.TrimSuffix(repository, ":pull")+"/"):
			registry.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="https://registry.test/token",service="for-tests"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
}

var pushBundle = sync.OnceFunc(func() {
	const manifestType, indexType = "application/vnd.oci.image.manifest.v1+json", "application/vnd.oci.image.index.v1+json"
	dir := debian12.build("bundle.sh")
	check(wait.PollUntilContextTimeout(context.Background(), 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		_, err := os.Stat(filepath.Join(work, "registry.sock"))
		return err == nil, nil
	}))
	name := "/byoh-bundle-debian_12_" + map[string]string{"amd64": "x86-64", "arm64": "arm64"}[runtime.GOARCH] + "_k8s"
	plain, indexed := "http://registry.test/v2/byoh"+name, "http://registry.test/v2/multi/arch"+name

	blob := func(mediaType, content string) string {
		upload := send(http.MethodPost, plain+"/blobs/uploads/", "", "").Get("Location")
		send(http.MethodPut, upload+"&digest="+digestOf(content), "application/octet-stream", content)
		send(http.MethodPost, indexed+"/blobs/uploads/?from=byoh"+name+"&mount="+digestOf(content), "", "")
		return "{" + describe(mediaType, content) + "}"
	}
	read := func(file string) string { return string(must(os.ReadFile(filepath.Join(dir, file)))) }
	manifest := fmt.Sprintf("{\n \"schemaVersion\": 2, \"mediaType\": %q,\n \"layers\": [\n%s,\n%s\n],\n \"config\": %s\n}", manifestType,
		blob("application/vnd.oci.image.layer.v1.tar", read("packages.layer")),
		blob("application/vnd.oci.image.layer.v1.tar+gzip", read("files.layer")),
		blob("application/vnd.oci.image.config.v1+json", "{}"))
	send(http.MethodPut, plain+"/manifests/"+kubernetesVersion(), manifestType, manifest)

	empty := fmt.Sprintf(`{"schemaVersion":2,"mediaType":%q,"layers":[],"config":{%s}}`, manifestType,
		describe("application/vnd.oci.image.config.v1+json", "{}"))
	entry := func(manifest, architecture string) string {
		send(http.MethodPut, indexed+"/manifests/"+digestOf(manifest), manifestType, manifest)
		return fmt.Sprintf(`{%s,"platform":{"architecture":%q,"os":"linux"}}`, describe(manifestType, manifest), architecture)
	}
	send(http.MethodPut, indexed+"/manifests/"+kubernetesVersion(), indexType, fmt.Sprintf(
		`{"schemaVersion":2,"mediaType":%q,"manifests":[%s,%s,%s]}`,
		indexType, entry(empty, "s390x"), entry(manifest, runtime.GOARCH), entry(empty, "unknown")))
})

func digestOf(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }

func describe(mediaType, content string) string {
	return fmt.Sprintf(`"mediaType": %q, "digest": %q, "size": %d`, mediaType, digestOf(content), len(content))
}

func send(method, address, contentType, body string) http.Header {
	request := must(http.NewRequest(method, address, strings.NewReader(body)))
	request.Header.Set("Content-Type", contentType)
	response, err := registrySocket.RoundTrip(request)
	check(err)
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		panic(fmt.Sprintf("%s %s: %s %s", method, address, response.Status, must(io.ReadAll(response.Body))))
	}
	return response.Header
}
