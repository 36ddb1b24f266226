package packaging

import (
	"testing"

	"github.com/tenure-operator/tenure/test/sandbox"
)

var sb = sandbox.New(sandbox.Options{Controllers: []string{"clusterrole-aggregation-controller"}})

func TestMain(m *testing.M) { sb.Main(m) }
