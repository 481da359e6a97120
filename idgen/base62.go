package idgen

const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// Powers of 62.
const (
	pow3  = 62 * 62 * 62
	pow4  = 62 * pow3
	pow5  = 62 * pow4
	pow7  = pow3 * pow4
	pow9  = pow4 * pow5
	pow10 = 62 * pow9
)

const maxLength = 10

// formatBase62 writes n in exactly length digits, at most maxLength.
func formatBase62(n int64, length int) string {
	var text [maxLength]byte
	for i := length - 1; i >= 0; i-- {
		text[i] = digits[n%62]
		n /= 62
	}
	return string(text[:length])
}

// parseBase62 reads up to maxLength digits.
func parseBase62(text string) (n int64, ok bool) {
	if len(text) > maxLength {
		return 0, false
	}
	for i := range len(text) {
		switch c := text[i]; {
		case '0' <= c && c <= '9':
			n = n*62 + int64(c-'0')
		case 'a' <= c && c <= 'z':
			n = n*62 + int64(c-'a') + 10
		case 'A' <= c && c <= 'Z':
			n = n*62 + int64(c-'A') + 36
		default:
			return 0, false
		}
	}
	return n, true
}
