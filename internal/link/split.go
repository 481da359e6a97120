package link

import (
	"math/bits"
	"slices"

	"ringlet/client/wire"
)

const (
	minSides, maxSides = 2, 10
	maxWeight          = 10_000
)

// Side is a [wire.Side] as it is stored, in JSON.
type Side struct {
	Destination
	Weight int `json:"weight"`
}

func totalWeight(sides []Side) (total int) {
	for i := range sides {
		total += sides[i].Weight
	}
	return total
}

// sideAt returns the side for a visitor's hash. The sides lie in order along all hashes, so
// a new destination moves nobody, and a new weight only those near a border.
func sideAt(sides []Side, hash uint64) *Side {
	point, _ := bits.Mul64(hash, uint64(totalWeight(sides)))
	for point >= uint64(sides[0].Weight) {
		point -= uint64(sides[0].Weight)
		sides = sides[1:]
	}
	return &sides[0]
}

func parseSplit(name string, sent []wire.Side) ([]Side, error) {
	if len(sent) != 0 && (len(sent) < minSides || len(sent) > maxSides) {
		return nil, Invalidf("%s: needs %d to %d destinations, not %d", name, minSides, maxSides, len(sent))
	}
	sides := make([]Side, len(sent))
	for i, side := range sent {
		if side.Weight < 1 || side.Weight > maxWeight {
			return nil, Invalidf("%s[%d].weight: must be a whole number from 1 to %d", name, i, maxWeight)
		}
		sides[i] = Side{Destination: Destination{URL: side.LongURL}, Weight: side.Weight}
	}
	return sides, nil
}

func checkSplit(name string, sides []Side, destinations Destinations) ([]Side, error) {
	sides = slices.Clone(sides)
	for i := range sides {
		if err := sides[i].clean(urlField(name, i), destinations); err != nil {
			return nil, err
		}
	}
	return sides, nil
}

func formatSplit(sides []Side) []wire.Side {
	shown := make([]wire.Side, len(sides))
	for i, side := range sides {
		shown[i] = wire.Side{LongURL: side.URL, Weight: side.Weight}
	}
	return shown
}
