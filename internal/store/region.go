// Package store holds what its adapters, embedded and cassandra, have in
// common. The roles they play are declared by the services that need them.
package store

// Region is what a store fixes, once and for good, about the codes minted on it.
type Region struct {
	// Number is the datacenter number inside generated codes.
	Number int
	// ShuffleKey keys the permutation of IDs. With another key, new codes
	// would collide with old ones.
	ShuffleKey []byte
}
