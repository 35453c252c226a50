// The peer of bench/groth16.py: gnark's Groth16 on BN254, for the chain of squares in square_chain.quat.
//
//	gnark setup N FOLDER    writes the circuit and its keys
//	gnark prove N FOLDER    proves and verifies with them
//
// Each prints the seconds of its timed part, and the statement.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/logger"
)

type chain struct {
	Seed   frontend.Variable
	Result frontend.Variable `gnark:",public"`
	length int
}

func (c *chain) Define(api frontend.API) error {
	x := c.Seed
	for i := range c.length {
		x = api.Add(api.Mul(x, x), i)
	}
	api.AssertIsEqual(x, c.Result)
	return nil
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	logger.Disable()
	length := must(strconv.Atoi(os.Args[2]))
	path := filepath.Join(os.Args[3], "gnark.keys")
	field := ecc.BN254.ScalarField()
	result := fr.NewElement(3)
	for i := range length {
		step := fr.NewElement(uint64(i))
		result.Square(&result).Add(&result, &step)
	}

	var took time.Duration
	if os.Args[1] == "setup" {
		circuit := must(frontend.Compile(field, r1cs.NewBuilder, &chain{length: length}))
		start := time.Now()
		provingKey, verifyingKey, err := groth16.Setup(circuit)
		took = time.Since(start)
		check(err)
		file := must(os.Create(path))
		for _, part := range []io.WriterTo{circuit, verifyingKey} {
			must(part.WriteTo(file))
		}
		check(provingKey.WriteDump(file))
	} else {
		circuit := groth16.NewCS(ecc.BN254)
		provingKey, verifyingKey := groth16.NewProvingKey(ecc.BN254), groth16.NewVerifyingKey(ecc.BN254)
		file := bufio.NewReader(must(os.Open(path)))
		for _, part := range []io.ReaderFrom{circuit, verifyingKey} {
			must(part.ReadFrom(file))
		}
		check(provingKey.ReadDump(file))
		start := time.Now()
		witness := must(frontend.NewWitness(&chain{Seed: 3, Result: result}, field))
		proof := must(groth16.Prove(circuit, provingKey, witness))
		took = time.Since(start)
		check(groth16.Verify(proof, verifyingKey, must(witness.Public())))
	}
	fmt.Println(took.Seconds(), result.String())
}
