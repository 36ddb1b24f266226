package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

var (
	// controller-runtime and net/http recover from panics and log them, so the exit status does not tell.
	faultInLog = regexp.MustCompile(`(?m)WARNING: DATA RACE|Observed a panic|panic serving|^panic: |^fatal error: `)
	peakInProc = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
)

// Program returns the path of the manager program, for a test of its command line.
func (m *Manager) Program(t testing.TB) string {
	t.Helper()
	require.NoError(t, m.sandbox.programs.linkManager(context.WithoutCancel(t.Context())))
	return m.sandbox.programs.path(manager + ".real")
}

// PID is the process id of the replica's latest run.
func (m *Manager) PID() int { return m.current.Load().pid }

// HealthURL is where /healthz and /readyz are served.
func (m *Manager) HealthURL() string { return "http://" + m.current.Load().health }

// MetricsURL is where the metrics are served.
func (m *Manager) MetricsURL() string { return "https://" + m.current.Load().metrics + "/metrics" }

// WebhookAddress is the host and port on which the replica serves admission.
func (m *Manager) WebhookAddress() string { return m.current.Load().webhook }

// Log returns the lines, from all the replica's runs, that contain every one of the words.
func (m *Manager) Log(t testing.TB, words ...string) []string {
	t.Helper()
	text, err := os.ReadFile(m.sandbox.path(m.name + ".log"))
	require.NoError(t, err)
	return linesWith(string(text), words)
}

// Metrics returns the replica's metrics in Prometheus's text format.
func (m *Manager) Metrics(t testing.TB) string {
	t.Helper()
	token, err := m.sandbox.token(t.Context(), Namespace, AdminAccount)
	require.NoError(t, err)
	// The manager signs its own certificate for metrics.
	scraper, err := rest.HTTPClientFor(&rest.Config{BearerToken: token, Insecure: true})
	require.NoError(t, err)
	var text string
	Until(t, "the metrics are served", func() (err error) {
		text, err = get(t.Context(), scraper, m.MetricsURL())
		return err
	})
	return text
}

// Metric returns the sum of a metric's series that have all the labels, each written as `name="value"`.
func (m *Manager) Metric(t testing.TB, name string, labels ...string) float64 {
	t.Helper()
	var sum float64
	for _, line := range linesWith(m.Metrics(t), labels) {
		if strings.HasPrefix(line, name+"{") || strings.HasPrefix(line, name+" ") {
			value, err := strconv.ParseFloat(line[strings.LastIndexByte(line, ' ')+1:], 64)
			require.NoError(t, err)
			sum += value
		}
	}
	return sum
}

// PeakMiB returns the most resident memory that the running process has had. It needs Linux.
func (m *Manager) PeakMiB(t testing.TB) float64 {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", m.PID()))
	require.NoError(t, err)
	match := peakInProc.FindSubmatch(status)
	require.NotNil(t, match, "the process reports no peak memory")
	kib, err := strconv.ParseFloat(string(match[1]), 64)
	require.NoError(t, err)
	return kib / 1024
}

// faults reports a data race or panic in any run, and an exit that nobody asked for.
func (m *Manager) faults() error {
	current := m.current.Load()
	if current == nil {
		return nil
	}
	text, err := os.ReadFile(current.log)
	if err != nil {
		return err
	}
	if at := faultInLog.FindIndex(text); at != nil {
		return fmt.Errorf("%s had a fault:\n%.6000s", m.name, text[at[0]:])
	}
	if !current.running() && !current.ended.Load() {
		return errors.New(m.name + " ended by itself, and " + current.tail())
	}
	return nil
}

func linesWith(text string, words []string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(line, word) }) {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}

// get returns the body of a reply with status 200.
func get(ctx context.Context, c *http.Client, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return "", err
	}
	response, err := c.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), err
}
