//go:build shellcheck

package hostscript

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tenure-operator/tenure/apis/installer/v1alpha1"
)

func TestShellcheckPassesOnEveryCombination(t *testing.T) {
	everyOption := mirrors("registry.example.com:5000", "https://a.example.com/v2/cache", "http://[fd00::1]")
	everyOption.RegistryMirrors = append(everyOption.RegistryMirrors, mirrors("_default", "https://b").RegistryMirrors...)
	everyOption.Proxy = &v1alpha1.Proxy{HTTPProxy: "http://proxy:3128", HTTPSProxy: "http://proxy:3128", NoProxy: []string{"*.corp"}}
	everyOption.KubernetesVersion = "v1.31.0"

	names := map[string]string{}
	for _, sys := range systems {
		for _, arch := range []string{"amd64", "arm64"} {
			for options, s := range map[string]spec{"plain": {}, "every option": everyOption} {
				for _, source := range []spec{{}, {Mirror: "https://files.example.com"}, {BundleRepo: "example.com/byoh"}} {
					if source.BundleRepo != "" && sys.bundle == "" {
						continue
					}
					s.Mirror, s.BundleRepo = source.Mirror, source.BundleRepo
					scripts := render(t, on(sys.name, arch, s))
					names[scripts.Install] = strings.Join([]string{"install", sys.name, arch, options, s.Mirror + s.BundleRepo}, " ")
					names[scripts.Uninstall] = "uninstall " + sys.name
				}
			}
		}
	}
	for script, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expanded, err := Expand(script, DefaultDownloadPath)
			require.NoError(t, err)
			shellcheck := exec.Command("shellcheck", "--norc", "-")
			shellcheck.Stdin = strings.NewReader(expanded)
			out, err := shellcheck.CombinedOutput()
			assert.NoError(t, err, string(out))
		})
	}
}
