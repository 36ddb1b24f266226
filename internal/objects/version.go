package objects

import "k8s.io/apimachinery/pkg/util/resourceversion"

// Newer reports whether resource version a is known to come after b. Some aggregated API servers give
// versions that have no order.
func Newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}
