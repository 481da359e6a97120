// Package geo says where an IP address is, and ranks regions by their distance from it.
//
// It does no network I/O and knows nothing of health: the nearest healthy
// region is the first one in a [Route] that the caller finds healthy.
package geo

import "math"

// Point is a place on Earth, in degrees north and east.
type Point struct{ Latitude, Longitude float64 }

// Valid reports whether the latitude is within ±90 and the longitude within ±180.
func (p Point) Valid() bool { return math.Abs(p.Latitude) <= 90 && math.Abs(p.Longitude) <= 180 }

// Distance returns the great-circle distance to q in kilometres.
func (p Point) Distance(q Point) float64 {
	const earthRadius, radians = 6371, math.Pi / 180
	north := math.Sin((q.Latitude - p.Latitude) * radians / 2)
	east := math.Sin((q.Longitude - p.Longitude) * radians / 2)
	h := north*north + math.Cos(p.Latitude*radians)*math.Cos(q.Latitude*radians)*east*east
	return 2 * earthRadius * math.Asin(math.Sqrt(min(h, 1)))
}
