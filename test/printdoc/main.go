// Command printdoc prints the OpenAPI document without starting a server, for tools/webtypes.
package main

import (
	"fmt"
	"log"

	"ringlet/internal/server/api"
)

func main() {
	text, err := api.New(api.Config{}).Document()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", text)
}
