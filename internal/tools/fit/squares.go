package main

import (
	"math"
	"slices"
)

// leastSquares returns the weights that best give y from the rows of x. A trace
// of ridge penalty sends the weight of a column of zeros to zero, and makes the
// normal equations safe to solve without pivoting.
func leastSquares(x [][]float64, y []float64) []float64 {
	n := len(x[0])
	equations := make([][]float64, n)
	for i := range equations {
		equations[i] = make([]float64, n+1)
		equations[i][i] = 1e-9
		for k, row := range x {
			for j := range n {
				equations[i][j] += row[i] * row[j]
			}
			equations[i][n] += row[i] * y[k]
		}
	}
	for i, pivot := range equations {
		for k, other := range equations {
			if k == i {
				continue
			}
			ratio := other[i] / pivot[i]
			for j := range other {
				other[j] -= ratio * pivot[j]
			}
		}
	}
	weights := make([]float64, n)
	for i, equation := range equations {
		weights[i] = equation[n] / equation[i]
	}
	return weights
}

// percentile interpolates between the two nearest values.
func percentile(values []float64, share float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	below, fraction := math.Modf(share * float64(len(sorted)-1))
	low, high := sorted[int(below)], sorted[min(int(below)+1, len(sorted)-1)]
	return low + fraction*(high-low)
}
