// probes/turnover.c, in Go.
package main

import (
	"fmt"
	"os"
	"sort"
	"strconv"
	"time"
)

const entriesPerMiB, stepsPerGap, checksumMask = 3200, 16, 0xffffffffff

type item struct {
	key, value []byte
	id         int
}

var reply []byte

func main() {
	mib, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	slots, x, sum := mib*entriesPerMiB, 1, 0
	gaps := make([]int, 3*slots/stepsPerGap)
	table := make([]*item, slots)
	before := time.Now()
	for i := 0; i < 3*slots; i++ {
		x = (x*1103515245 + 12345) & 0x7fffffff
		at := i
		if i >= slots {
			at = (x >> 4) % slots
			sum = (sum + table[at].id + int(table[at].value[0])) & checksumMask
		}
		made := &item{make([]byte, 16), make([]byte, 48+(x>>8)%384), x}
		made.value[0] = byte(x & 127)
		table[at] = made
		reply = make([]byte, 256)
		if i%stepsPerGap == stepsPerGap-1 {
			now := time.Now()
			gaps[i/stepsPerGap] = int(now.Sub(before))
			before = now
		}
	}
	sort.Ints(gaps)
	last := len(gaps) - 1
	for nines, share := 1, 10; nines <= 4; nines, share = nines+1, share*10 {
		fmt.Fprintf(os.Stderr, "gap%d_ns=%d ", nines, gaps[last-len(gaps)/share])
	}
	fmt.Fprintf(os.Stderr, "gap_ns=%d\n", gaps[last])
	fmt.Println((sum + table[x%slots].id) & checksumMask)
}
