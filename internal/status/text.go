package status

import (
	"fmt"
	"math"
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
