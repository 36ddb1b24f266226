package gitsource

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/tenure-operator/tenure/test/gitserver"
)

func secretOf(pairs ...string) map[string][]byte { return with(map[string][]byte{}, pairs...) }

func with(secret map[string][]byte, pairs ...string) map[string][]byte {
	secret = maps.Clone(secret)
	for i := 0; i < len(pairs); i += 2 {
		secret[pairs[i]] = []byte(pairs[i+1])
	}
	return secret
}

func TestSecretLayouts(t *testing.T) {
	const https, scp = "https://example.com/a", "git@example.com:a"
	basic, key := Credentials{authorization: basicAuth("ann:pass:word")}, Credentials{privateKey: "KEY", knownHosts: "HOSTS"}
	for name, c := range map[string]struct {
		url     string
		keyType KeyType
		key     string
		data    map[string][]byte
		want    Credentials
		refusal string
	}{
		"Flux, basic":       {url: https, data: secretOf("username", "ann\n", "password", "pass:word\r\n"), want: basic},
		"Flux, bearer":      {url: https, data: secretOf("bearerToken", "t", "caFile", "CA"), want: Credentials{authorization: "Bearer t", ca: "CA"}},
		"Flux, SSH":         {url: scp, data: secretOf("identity", "KEY", "known_hosts", "HOSTS"), want: key},
		"Faros, basic":      {url: https, keyType: HTTPBasicAuth, key: "login", data: secretOf("login", "ann:pass:word\n"), want: basic},
		"Faros, SSH":        {url: scp, keyType: SSH, key: "id_rsa", data: secretOf("id_rsa", "KEY", "known_hosts", "HOSTS"), want: key},
		"ssh-auth type":     {url: scp, data: secretOf("ssh-privatekey", "KEY", "known_hosts", "HOSTS"), want: key},
		"token under a key": {url: https, key: "token", data: secretOf("username", "ann", "token", "pass:word"), want: basic},
		"only a CA":         {url: https, data: secretOf("ca.crt", "CA"), want: Credentials{ca: "CA"}},
		"plain HTTP":        {url: "http://example.com/a", data: secretOf("username", "ann", "password", "p"), refusal: "never sent over plain HTTP"},
		"wrong type":        {url: https, keyType: SSH, refusal: "needs a key of type HTTPBasicAuth"},
		"missing key":       {url: scp, key: "id", data: secretOf("identity", "KEY"), refusal: `no key "id"`},
		"no known_hosts":    {url: scp, data: secretOf("identity", "KEY"), refusal: "no known_hosts"},
		"no user":           {url: https, data: secretOf("password", "p"), refusal: "no user"},
		"no password":       {url: https, data: secretOf("username", "ann", "ca.crt", "CA"), refusal: "needs username and password"},
		"empty":             {url: https, refusal: "needs username and password"},
	} {
		t.Run(name, func(t *testing.T) {
			credentials, err := CredentialsFromSecret(requestFor(t, c.url, nil).Address, c.keyType, c.key, c.data)
			if c.refusal != "" {
				require.ErrorContains(t, err, c.refusal)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.want, credentials)
		})
	}
}

func TestCredentialsDoNotPrint(t *testing.T) {
	request := Request{Credentials: Credentials{privateKey: "hunter2"}}
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v", request, request, request), "hunter2")
}

func TestHTTPSNeedsTheCAAndThePassword(t *testing.T) {
	t.Parallel()
	server := gitserver.New(t)
	repo, cache, secret := server.Create("deploy"), newCache(t), server.HTTPSSecret()
	repo.Commit(gitserver.Files{"a": "1"})
	mustGet(t, cache, requestFor(t, repo.HTTPSURL(), secret))

	for words, secret := range map[string]map[string][]byte{
		"unknown authority":       with(secret, "ca.crt", ""),
		"no PEM certificate":      with(secret, "ca.crt", "nonsense"),
		"refused the credentials": with(secret, "password", "wrong"),
		"asks for credentials":    with(secret, "username", "", "password", ""),
	} {
		assert.Nil(t, requireRefusal(t, cache, requestFor(t, repo.HTTPSURL(), secret), Auth, words), "another Secret's snapshot")
	}
	plain := requestFor(t, repo.HTTPURL(), nil)
	plain.Credentials = requestFor(t, repo.HTTPSURL(), secret).Credentials
	requireRefusal(t, cache, plain, Invalid, "never sent over plain HTTP")
}

func TestSSHVerifiesBothKeys(t *testing.T) {
	t.Parallel()
	server := gitserver.New(t)
	repo, cache, secret := server.Create("deploy"), newCache(t), server.SSHSecret()
	repo.Commit(gitserver.Files{"a": "1"})
	host, hostKey, _ := strings.Cut(string(secret["known_hosts"]), " ")
	otherKey := strings.SplitN(string(gitserver.New(t).SSHSecret()["known_hosts"]), " ", 2)[1]

	private, err := ssh.ParseRawPrivateKey(secret["identity"])
	require.NoError(t, err)
	locked, err := ssh.MarshalPrivateKeyWithPassphrase(*private.(*ed25519.PrivateKey), "", []byte("open"))
	require.NoError(t, err)
	for _, secret := range []map[string][]byte{
		with(secret, "known_hosts", "# comment\r\nother.example.com "+otherKey+knownhosts.HashHostname(host)+" "+hostKey),
		with(secret, "identity", strings.ReplaceAll(string(secret["identity"]), "\n", "\r\n")),
		with(secret, "identity", string(pem.EncodeToMemory(locked)), "password", "open\n"),
	} {
		mustGet(t, cache, requestFor(t, repo.SSHURL(), secret))
	}

	listings := repo.Listings()
	for words, secret := range map[string]map[string][]byte{
		"does not match":        with(secret, "known_hosts", host+" "+otherKey),
		"has no entry for":      with(secret, "known_hosts", "other.example.com "+hostKey),
		"not of the form":       with(secret, "known_hosts", "nonsense"),
		"refused the key":       with(secret, "identity", string(gitserver.New(t).SSHSecret()["identity"])),
		"not in OpenSSH or PEM": with(secret, "identity", "nonsense"),
		"does not open it":      with(secret, "identity", string(pem.EncodeToMemory(locked))),
		"needs a key":           nil,
	} {
		requireRefusal(t, cache, requestFor(t, repo.SSHURL(), secret), Auth, words)
	}
	assert.Equal(t, listings, repo.Listings())
}
