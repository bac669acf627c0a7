package main

import (
	"math"
	"slices"
)

// A point is one weighted example for a logistic regression.
type point struct {
	features []float64
	positive bool
	weight   float64
}

// fitLogistic minimises the log loss plus penalty/2 times each weight's squared
// distance from its prior, one coordinate at a time. A weight keeps its prior's sign.
func fitLogistic(points []point, priors []float64, penalty float64) []float64 {
	const rounds = 300
	weights := make([]float64, len(priors)+1) // the last is the bias, which is free
	logOdds := make([]float64, len(points))
	feature := func(p point, j int) float64 {
		if j == len(priors) {
			return 1
		}
		return p.features[j]
	}
	for range rounds {
		for j, old := range weights {
			var slope, curvature float64
			for i, p := range points {
				x := feature(p, j)
				if x == 0 {
					continue
				}
				miss := 1 / (1 + math.Exp(-logOdds[i]))
				if p.positive {
					miss--
				}
				slope += p.weight * miss * x
				curvature += p.weight * x * x / 4 // an upper bound, so no step overshoots
			}
			if j == len(priors) {
				weights[j] -= slope / curvature
			} else {
				weights[j] = old - (slope+penalty*(old-priors[j]))/(curvature+penalty)
				if weights[j]*priors[j] < 0 {
					weights[j] = 0
				}
			}
			for i, p := range points {
				logOdds[i] += (weights[j] - old) * feature(p, j)
			}
		}
	}
	return weights[:len(priors)]
}

// areaUnderROC is the chance that a positive scores above a negative, with ties as a half.
func areaUnderROC(positives, negatives []float64) float64 {
	wins := 0.0
	for _, p := range positives {
		for _, n := range negatives {
			if p > n {
				wins++
			} else if p == n {
				wins += 0.5
			}
		}
	}
	return wins / float64(len(positives)*len(negatives))
}

// cutAbove returns the lowest cut that at most a share of the scores exceed.
func cutAbove(scores []float64, share float64) float64 {
	if len(scores) == 0 {
		return math.Inf(-1)
	}
	sorted := slices.Sorted(slices.Values(scores))
	return sorted[len(sorted)-1-int(share*float64(len(sorted)))]
}
