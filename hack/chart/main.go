// Command chart writes the generated parts of charts/tenure. Run it from the top of the repository.
package main

import (
	"errors"
	"log"
)

const chartDir = "charts/tenure"

func main() {
	if err := errors.Join(copyManifests(), describeValues()); err != nil {
		log.Fatal(err)
	}
}
