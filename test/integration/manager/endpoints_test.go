package manager_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"

	"github.com/tenure-operator/tenure/test/sandbox"
)

func TestARunningManager(t *testing.T) {
	sb.Manager.Start(t, "--log-level=debug")
	ns := sb.Namespace(t)
	scrap := configMap(ns, "scrap")
	sb.Create(t, scrap)
	sb.Run(t, readyPolicy(t, ns))
	sb.AwaitGone(t, scrap)

	t.Run("answers probes without credentials", func(t *testing.T) {
		for _, path := range []string{"/healthz", "/readyz", "/readyz/webhooks"} {
			assert.Equal(t, reply{code: http.StatusOK, body: "ok"}, call(t, &rest.Config{}, sb.Manager.HealthURL()+path, ""), path)
		}
	})

	t.Run("serves metrics only to those who may read them", func(t *testing.T) {
		sb.Manager.Metrics(t) // Readiness does not wait for this server.
		stranger, reader := sb.ServiceAccount(t, ns, "stranger"), sb.ServiceAccount(t, ns, "reader")
		reader.Grant(t, "", rbacv1.PolicyRule{Verbs: []string{"get"}, NonResourceURLs: []string{"/metrics"}})
		scrape := func(token string) reply {
			// The manager signs its own certificate for metrics.
			return call(t, &rest.Config{BearerToken: token, Insecure: true}, sb.Manager.MetricsURL(), "")
		}

		assert.Equal(t, http.StatusUnauthorized, scrape("").code)
		assert.Equal(t, http.StatusForbidden, scrape(stranger.Config.BearerToken).code)
		forged := scrape("not-a-token")
		assert.NotEqual(t, http.StatusOK, forged.code)
		assert.NotContains(t, forged.body, "tenure_")

		served := scrape(reader.Config.BearerToken)
		assert.Equal(t, http.StatusOK, served.code)
		assert.Contains(t, served.body, "tenure_deletions_total")
	})

	t.Run("logs only JSON", func(t *testing.T) {
		for _, line := range sb.Manager.Log(t) {
			var entry struct {
				Time  time.Time `json:"time"`
				Level string    `json:"level"`
			}
			require.NoError(t, json.Unmarshal([]byte(line), &entry), line)
			assert.NotZero(t, entry.Time, line)
			assert.NotEmpty(t, entry.Level, line)
		}
	})

	t.Run("logs one line for a deletion", func(t *testing.T) {
		deletions := sb.Manager.Log(t, `"msg":"Deleted"`, string(scrap.UID))
		require.Len(t, deletions, 1)
		for _, fact := range []string{ns + `/scrap"`, ns + `/scraps"`, `"cause":"cleanup"`, sandbox.AdminAccount} {
			assert.Contains(t, deletions[0], fact)
		}
	})
}
