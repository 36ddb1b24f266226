package session

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tenure-operator/tenure/internal/identity"
)

func TestTheOperatorsFlagsAreRead(t *testing.T) {
	assert.Equal(t, installation{admin: identity.Account{Namespace: "ops", Name: "tenure-admin"}, protected: []string{"ops"}}, readFlags("ops", nil))
	assert.Equal(t, installation{admin: identity.Account{Namespace: "ops", Name: "boss"}, protected: []string{"vault", "mesh", "ops"}},
		readFlags("ops", []string{"--namespace=$(POD_NAMESPACE)", "--leader-elect", "--admin-account=boss", "--protected-namespaces", "vault,mesh"}))
}
