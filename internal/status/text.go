package status

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tenure-operator/tenure/apis/shared"
)

// Bound cuts a message to the length that a status or an event can hold.
func Bound(message string) string {
	const ellipsis = "…"
	message = strings.ToValidUTF8(message, "?")
	if len(message) <= shared.MaxMessage {
		return message
	}
	return strings.ToValidUTF8(message[:shared.MaxMessage-len(ellipsis)], "") + ellipsis
}

// Sample returns the first findings in order of their objects, so that the same findings give the same status.
func Sample(findings []shared.Finding) []shared.Finding {
	sorted := slices.SortedStableFunc(slices.Values(findings), func(a, b shared.Finding) int { return a.Object.Compare(b.Object) })
	sample := slices.Clone(sorted[:min(len(sorted), shared.MaxSample)])
	for i := range sample {
		sample[i].Message = Bound(sample[i].Message)
	}
	return sample
}

// Int32 narrows a count for a status field.
func Int32(n int) int32 {
	return int32(min(n, math.MaxInt32)) //nolint:gosec // It is bounded just here.
}

// Count gives "1 object" or "3 objects".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
