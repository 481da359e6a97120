package protocol

import (
	"fmt"
	"regexp"
)

var edgeName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

// CheckName refuses what cannot be an edge's name.
func CheckName(name string) error {
	if !edgeName.MatchString(name) {
		return fmt.Errorf("%.80q must be up to 63 letters, digits, -, _ and ., starting with a letter or digit", name)
	}
	return nil
}
