package idgen

import (
	"testing"
	"time"
)

func BenchmarkEncode(b *testing.B) {
	codec, id := testCodec(b), ID{Style: Snowflake, Time: noon()}
	b.ReportAllocs()
	for b.Loop() {
		_, _ = codec.Encode(id)
	}
}

func BenchmarkDecode(b *testing.B) {
	codec := testCodec(b)
	b.ReportAllocs()
	for b.Loop() {
		codec.Decode("aB3dE5gH7")
	}
}

// BenchmarkNext takes codes in batches of 1,000 from an empty pool. Run it
// with -cpu 1, so that the busy cases compete with the refill.
func BenchmarkNext(b *testing.B) {
	for _, c := range []struct {
		name  string
		style Style
		work  time.Duration // on the CPU after each batch
	}{
		{"compact", Compact, 0},
		{"snowflake", Snowflake, 0},
		{"snowflake-busy", Snowflake, 50 * time.Millisecond},
	} {
		b.Run(c.name, func(b *testing.B) {
			g := start(b, Config{Leases: newTable()})
			for b.Loop() {
				for range 1000 {
					if _, err := g.Next(b.Context(), c.style); err != nil {
						b.Fatal(err)
					}
				}
				for began := time.Now(); time.Since(began) < c.work; {
					continue
				}
			}
			b.ReportMetric(float64(1000*b.N)/b.Elapsed().Seconds(), "codes/s")
		})
	}
}
