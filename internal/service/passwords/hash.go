// Package passwords hashes the passwords of links and checks visitors' guesses, within bounds
// on the processor, on memory and on wrong guesses.
package passwords

import (
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

const (
	keyBytes = 32
	// maxMemoryKiB and maxPasses refuse a stored hash that would take a node's memory or time.
	maxMemoryKiB, maxPasses = 256 << 10, 16

	// hashFormat is the PHC string format of argon2id with one lane. The last verb is the salt and the key, with a $ between.
	hashFormat = "$argon2id$v=19$m=%d,t=%d,p=1$%s"
)

var errUnreadable = errors.New("a link's password hash is damaged or from a newer version")

// Salt makes the hashes of equal passwords differ.
type Salt [16]byte

// parameters are all that a hash depends on beside its password. They are stored with it, so a later release can raise the cost.
type parameters struct {
	memoryKiB, passes uint32
	salt              []byte
}

// newParameters has the cost that OWASP recommends.
func newParameters(salt Salt) parameters {
	return parameters{memoryKiB: 19 << 10, passes: 2, salt: salt[:]}
}

func parseParameters(hash string) (p parameters, err error) {
	var rest string
	if _, err := fmt.Sscanf(hash, hashFormat, &p.memoryKiB, &p.passes, &rest); err != nil {
		return p, errUnreadable
	}
	salt, _, _ := strings.Cut(rest, "$")
	p.salt, err = base64.RawStdEncoding.DecodeString(salt)
	if err != nil || p.memoryKiB > maxMemoryKiB || p.passes < 1 || p.passes > maxPasses {
		return p, errUnreadable
	}
	return p, nil
}

// hash is slow. It normalises the password, since keyboards differ in how they spell a letter such as é.
func (p parameters) hash(password string) string {
	key := argon2.IDKey([]byte(norm.NFC.String(password)), p.salt, p.passes, p.memoryKiB, 1, keyBytes)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(hashFormat, p.memoryKiB, p.passes, encode(p.salt)+"$"+encode(key))
}

func sameHash(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
