package gitsource

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Address is a valid repository address. Two spellings of one address compare equal.
type Address struct {
	scheme, user, host, port, path string
}

var (
	defaultPorts = map[string]string{"http": "80", "https": "443", "ssh": "22"}
	scpStyle     = regexp.MustCompile(`^(?:([^@/:]+)@)?(\[[0-9a-fA-F:.]+\]|[\w.-]{2,}):([^:].*)$`)

	errAddressForm = errorf(Invalid, "must look like https://host/path, ssh://user@host/path or user@host:path")
	errUserInfo    = errorf(Invalid, "must not hold credentials; put them in a Secret and name it in deployKey")
)

// ParseAddress accepts http://, https://, ssh:// and scp-style addresses. Its errors never quote the
// address, which may hold a password.
func ParseAddress(raw string) (Address, error) {
	if strings.ContainsFunc(raw, unicode.IsControl) || raw != strings.TrimSpace(raw) {
		return Address{}, errorf(Invalid, "must not hold control characters, nor start or end with a space")
	}
	parse := parseSCP
	if strings.Contains(raw, "://") {
		parse = parseURL
	}
	address, err := parse(raw)
	if err != nil {
		return Address{}, err
	}
	address.host = strings.ToLower(address.host)
	address.port = cmp.Or(address.port, defaultPorts[address.scheme])
	address.path = strings.TrimRight(address.path, "/")
	if port, err := strconv.ParseUint(address.port, 10, 16); err != nil || port == 0 {
		return Address{}, errorf(Invalid, "must have a port from 1 to 65535")
	}
	if address.IsSSH() {
		address.user = cmp.Or(address.user, "git")
		// The path becomes an argument of git-upload-pack on the server.
		if address.path == "" || address.path[0] == '-' || strings.ContainsFunc(address.path, unicode.IsControl) {
			return Address{}, errorf(Invalid, "must name a repository after the host, as in git@host:team/deploy.git")
		}
	}
	return address, nil
}

func parseSCP(raw string) (Address, error) {
	parts := scpStyle.FindStringSubmatch(raw)
	if parts == nil {
		return Address{}, errAddressForm
	}
	user, host, path := parts[1], strings.Trim(parts[2], "[]"), parts[3]
	if first, _, _ := strings.Cut(path, "/"); user == "" && strings.Contains(first, "@") {
		return Address{}, errUserInfo
	}
	if _, isScheme := defaultPorts[strings.ToLower(host)]; user == "" && (isScheme || strings.EqualFold(host, "file")) {
		return Address{}, errAddressForm
	}
	return Address{scheme: "ssh", user: user, host: host, path: path}, nil
}

func parseURL(raw string) (Address, error) {
	parsed, err := url.Parse(raw)
	if err != nil {
		return Address{}, errAddressForm
	}
	if _, known := defaultPorts[parsed.Scheme]; !known {
		return Address{}, errorf(Invalid, "must use https, http or ssh; file:// and other schemes are refused")
	}
	address := Address{scheme: parsed.Scheme, host: parsed.Hostname(), port: parsed.Port(), path: parsed.EscapedPath()}
	_, hasPassword := parsed.User.Password()
	switch {
	case hasPassword, parsed.User != nil && !address.IsSSH():
		return Address{}, errUserInfo
	case address.host == "":
		return Address{}, errAddressForm
	case strings.ContainsAny(raw, "?#"):
		return Address{}, errorf(Invalid, "must not have a query or a fragment; use reference and subPath")
	}
	if address.IsSSH() {
		address.user, address.path = parsed.User.Username(), parsed.Path
		if strings.HasPrefix(address.path, "/~") {
			address.path = address.path[1:]
		}
	}
	return address, nil
}

// IsSSH reports whether the repository is reached over SSH, which always needs a key.
func (a Address) IsSSH() bool { return a.scheme == "ssh" }

// IsPlainHTTP reports whether the connection is not encrypted, and so can carry no credentials.
func (a Address) IsPlainHTTP() bool { return a.scheme == "http" }

// Repository names the repository whatever the protocol, so that tracks can tell that they read the
// same one. It errs towards "the same", and so must never decide who may read what.
func (a Address) Repository() string {
	return a.host + "/" + strings.TrimSuffix(strings.ToLower(strings.TrimLeft(a.path, "/")), ".git")
}

func (a Address) hostPort() string { return net.JoinHostPort(a.host, a.port) }

func (a Address) httpURL() string {
	return a.scheme + "://" + strings.TrimSuffix(a.hostPort(), ":"+defaultPorts[a.scheme]) + a.path
}
