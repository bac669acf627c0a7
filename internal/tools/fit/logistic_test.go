package main

import (
	"math"
	"testing"
)

func TestFitLogistic(t *testing.T) {
	// The first feature triples the odds.
	points := []point{
		{[]float64{0, 0}, true, 100}, {[]float64{0, 0}, false, 100},
		{[]float64{1, 0}, true, 300}, {[]float64{1, 0}, false, 100},
	}
	if got := fitLogistic(points, []float64{0.5, -0.5}, 0.01); math.Abs(got[0]-math.Log(3)) > 0.01 || got[1] != -0.5 {
		t.Errorf("weights %v, want ln 3 and, for the feature never seen, its prior", got)
	}
	if got := fitLogistic(points, []float64{-0.5, -0.5}, 0.01); got[0] != 0 {
		t.Errorf("weight %v crossed its prior's sign", got[0])
	}
}

func TestAreaUnderROC(t *testing.T) {
	if got := areaUnderROC([]float64{2, 3}, []float64{1, 2}); got != 0.875 {
		t.Errorf("got %v", got)
	}
}

func TestCutAbove(t *testing.T) {
	if got := cutAbove([]float64{5, 1, 4, 2, 3}, 0.3); got != 4 {
		t.Errorf("got %v, want 4: one score of five may exceed it", got)
	}
}
