package gitsource

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAddressesAreParsed(t *testing.T) {
	for raw, want := range map[string]Address{
		"https://Git.Example.com/team/deploy.git/":   {"https", "", "git.example.com", "443", "/team/deploy.git"},
		"HTTP://example.com:8080/deploy":             {"http", "", "example.com", "8080", "/deploy"},
		"https://example.com/My Project/_git/deploy": {"https", "", "example.com", "443", "/My%20Project/_git/deploy"},
		"ssh://deploy@example.com:2222/team/a.git":   {"ssh", "deploy", "example.com", "2222", "/team/a.git"},
		"ssh://example.com/~ann/a.git":               {"ssh", "git", "example.com", "22", "~ann/a.git"},
		"git@example.com:team/a.git":                 {"ssh", "git", "example.com", "22", "team/a.git"},
		"example.com:/srv/a.git":                     {"ssh", "git", "example.com", "22", "/srv/a.git"},
		"git@[::1]:a.git":                            {"ssh", "git", "::1", "22", "a.git"},
	} {
		address, err := ParseAddress(raw)
		require.NoError(t, err, raw)
		assert.Equal(t, want, address, raw)
	}
}

func TestBadAddressesAreRefusedWithoutBeingQuoted(t *testing.T) {
	for words, addresses := range map[string][]string{
		"file:// and other": {"file:///srv/a.git", "FILE://host/a", "git://example.com/a", "ftp://example.com/a"},
		"credentials":       {"https://ann:hunter2@example.com/a", "https://hunter2@example.com/a", "ssh://git:hunter2@example.com/a", "ann:hunter2@example.com:a"},
		"must look like":    {"", "/srv/a.git", "../a", "example.com/a", `C:\a`, "file:/srv/a", "https:/example.com/a", "ext::sh -c id", "https:///a", "https://ann:hunter2/x@example.com"},
		"query":             {"https://example.com/a?token=hunter2", "https://example.com/a#main"},
		"port":              {"https://example.com:0/a", "ssh://example.com:70000/a"},
		"name a repository": {"ssh://git@example.com", "git@example.com:--help", "ssh://example.com/a%0Ab"},
		"control":           {"https://example.com/a\n", " https://example.com/a"},
	} {
		for _, raw := range addresses {
			_, err := ParseAddress(raw)
			require.ErrorContains(t, err, words, raw)
			assert.Equal(t, Invalid, KindOf(err))
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestOneRepositoryHasOneNameOverEveryProtocol(t *testing.T) {
	for _, raw := range []string{"https://example.com/Team/deploy", "git@example.com:team/deploy.git", "ssh://git@example.com:2222/team/deploy.git/"} {
		assert.Equal(t, "example.com/team/deploy", requestFor(t, raw, nil).Address.Repository())
	}
}
