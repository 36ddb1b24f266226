package gitsource

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
)

// KeyType says how a Secret's credentials are presented to the server.
type KeyType string

const (
	// SSH is a private key, with the server's keys in known_hosts.
	SSH KeyType = "SSH"
	// HTTPBasicAuth is a user name with a password or a token.
	HTTPBasicAuth KeyType = "HTTPBasicAuth"
)

// Credentials are what a Secret gives for one repository. The zero value is anonymous access.
// They are comparable, and print as a placeholder.
type Credentials struct {
	authorization, ca                  string
	privateKey, passphrase, knownHosts string
}

// String keeps the values out of logs.
func (Credentials) String() string { return "[credentials]" }

// GoString keeps the values out of %#v too.
func (c Credentials) GoString() string { return c.String() }

var errPlainHTTP = errorf(Invalid, "credentials are never sent over plain HTTP; use an https:// or SSH address")

// CheckKeyType says whether a Secret of this type can serve the address. An empty type follows the address.
func (a Address) CheckKeyType(keyType KeyType) error {
	switch {
	case a.IsPlainHTTP():
		return errPlainHTTP
	case keyType == "", keyType == SSH && a.IsSSH(), keyType == HTTPBasicAuth && !a.IsSSH():
		return nil
	case a.IsSSH():
		return errorf(Invalid, "an SSH address needs a key of type %s", SSH)
	}
	return errorf(Invalid, "an https:// address needs a key of type %s", HTTPBasicAuth)
}

// CredentialsFromSecret reads a Secret's data as Faros, Flux or Kubernetes' own Secret types lay it out.
// key names the entry that holds the private key or "user:password". Both keyType and key may be empty.
func CredentialsFromSecret(address Address, keyType KeyType, key string, data map[string][]byte) (Credentials, error) {
	if err := address.CheckKeyType(keyType); err != nil {
		return Credentials{}, err
	}
	if key != "" && len(data[key]) == 0 {
		return Credentials{}, errorf(Auth, "the Secret has no key %q", key)
	}
	if address.IsSSH() {
		return secret(data).ssh(key)
	}
	return secret(data).https(key)
}

type secret map[string][]byte

// first returns the first of keys that has a value, without the line end that editors and echo add.
func (s secret) first(keys ...string) string {
	for _, key := range keys {
		if value := strings.TrimRight(strings.TrimPrefix(string(s[key]), "\ufeff"), "\r\n"); value != "" {
			return value
		}
	}
	return ""
}

func (s secret) ssh(key string) (Credentials, error) {
	credentials := Credentials{
		privateKey: s.first(key, "identity", "ssh-privatekey"),
		passphrase: s.first("password"),
		knownHosts: s.first("known_hosts"),
	}
	switch {
	case credentials.privateKey == "":
		return Credentials{}, errorf(Auth, "the Secret has no private key; put it under identity, or name its key in deployKey")
	case credentials.knownHosts == "":
		return Credentials{}, errorf(Auth, "the Secret has no known_hosts; add the server's host keys, which ssh-keyscan prints")
	}
	return credentials, nil
}

func (s secret) https(key string) (Credentials, error) {
	credentials := Credentials{ca: s.first("ca.crt", "caFile")}
	user, password, token := s.first("username"), s.first("password"), s.first("bearerToken")
	if !slices.Contains([]string{"", "username", "password", "bearerToken", "ca.crt", "caFile"}, key) {
		password = s.first(key)
	}
	switch {
	case password != "" && user != "":
		credentials.authorization = basicAuth(user + ":" + password)
	case strings.Contains(password, ":"):
		credentials.authorization = basicAuth(password)
	case password != "":
		return Credentials{}, errorf(Auth, "the Secret has a password but no user; add username, or write user:password")
	case strings.ContainsFunc(token, unicode.IsControl):
		return Credentials{}, errorf(Auth, "the Secret's bearerToken must be one line")
	case token != "":
		credentials.authorization = "Bearer " + token
	case user != "" || credentials.ca == "":
		return Credentials{}, errorf(Auth, "the Secret needs username and password, bearerToken or ca.crt")
	}
	return credentials, nil
}

func basicAuth(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }
