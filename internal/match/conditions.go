package match

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"cel.dev/cel-go/cel"
	celast "cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/interpreter"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/cel/environment"

	cleanupv1 "github.com/tenure-operator/tenure/apis/cleanup/v1alpha1"
	"github.com/tenure-operator/tenure/internal/kinds"
)

const (
	objectVariable    = "object"
	namespaceVariable = "namespaceObject"
	nowVariable       = "now"

	// maxOverruns is how many objects in a row may use up the cost limit before a run gives the condition up.
	maxOverruns = 10
)

var (
	errTooCostly = errors.New("it is over the cost limit")
	errOnSecret  = errors.New("the cause is not shown, since it may quote the Secret: guard missing keys with has(), and check conversions")
)

// celEnvironment is that of admission policies, with their cost limit. Its version is fixed, so that an upgrade
// of Tenure never changes what a stored condition means.
var celEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return environment.MustBaseEnvSet(version.MajorMinor(1, 34)).NewExpressionsEnv().Extend(
		cel.Variable(objectVariable, cel.DynType),
		cel.Variable(namespaceVariable, cel.DynType),
		cel.Variable(nowVariable, cel.TimestampType),
	)
})

type condition struct {
	name     string
	program  cel.Program
	overruns atomic.Int32
}

// conditions must all hold. What they read decides what has to be fetched.
type conditions struct {
	list []*condition

	readBody, readNamespace, readNow bool
}

func (c *compiler) conditions(path *field.Path, specs []cleanupv1.Condition) conditions {
	var compiled conditions
	names := sets.New[string]()
	for i, spec := range specs {
		if names.Has(spec.Name) {
			c.refuse(field.Duplicate(path.Index(i).Child("name"), spec.Name))
		}
		names.Insert(spec.Name)
		if err := compiled.add(spec); err != nil {
			c.refuse(field.Invalid(path.Index(i).Child("expression"), field.OmitValueType{}, err.Error()))
		}
	}
	return compiled
}

func (cs *conditions) add(spec cleanupv1.Condition) error {
	env, err := celEnvironment()
	if err != nil {
		return err
	}
	checked, issues := env.Compile(spec.Expression)
	if issues.Err() != nil {
		return fmt.Errorf("not valid CEL over object, namespaceObject and now: %w", issues.Err())
	}
	if gives := checked.OutputType(); !gives.IsAssignableType(cel.BoolType) {
		return fmt.Errorf("it gives a %s, where a bool is needed", gives)
	}
	program, err := env.Program(checked)
	if err != nil {
		return err
	}
	cs.list = append(cs.list, &condition{name: spec.Name, program: program})

	for _, ident := range celast.MatchDescendants(celast.NavigateAST(checked.NativeRep()), celast.KindMatcher(celast.IdentKind)) {
		switch strings.TrimPrefix(ident.AsIdent(), ".") {
		case objectVariable:
			cs.readBody = cs.readBody || !selectsMetadata(ident)
		case namespaceVariable:
			cs.readNamespace = true
		case nowVariable:
			cs.readNow = true
		}
	}
	return nil
}

// selectsMetadata reports whether this use of the object reads only what a metadata-only list has.
func selectsMetadata(object celast.NavigableExpr) bool {
	parent, ok := object.Parent()
	return ok && parent.Kind() == celast.SelectKind &&
		slices.Contains([]string{"apiVersion", "kind", "metadata"}, parent.AsSelect().FieldName())
}

// firstFalse names a condition that does not hold, or gives "" if all do. One that is false settles the matter
// even if another fails.
func (cs *conditions) firstFalse(object, namespace map[string]any, now time.Time) (string, error) {
	variables := map[string]any{objectVariable: object, namespaceVariable: nil, nowVariable: now}
	if namespace != nil {
		variables[namespaceVariable] = namespace
	}
	var failure error
	for _, c := range cs.list {
		switch holds, err := c.holds(variables); {
		case err != nil && failure == nil:
			if object["kind"] == kinds.Secret.Kind && !errors.Is(err, errTooCostly) {
				err = errOnSecret
			}
			failure = fmt.Errorf("condition %q failed: %w", c.name, err)
		case err == nil && !holds:
			return c.name, nil
		}
	}
	return "", failure
}

func (c *condition) holds(variables map[string]any) (bool, error) {
	if c.overruns.Load() >= maxOverruns {
		return false, errTooCostly
	}
	value, _, err := c.program.Eval(variables)
	if _, overrun := errors.AsType[interpreter.EvalCancelledError](err); overrun {
		c.overruns.Add(1)
		return false, errTooCostly
	}
	c.overruns.Store(0)
	if err != nil {
		return false, err
	}
	holds, isBool := value.Value().(bool)
	if !isBool {
		return false, fmt.Errorf("it gave a %s, not a bool", value.Type().TypeName())
	}
	return holds, nil
}
