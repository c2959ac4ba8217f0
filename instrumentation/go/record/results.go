//go:build go1.21

package record

// Go passes several results on only as the whole arguments of a call, so a call f() of two results becomes
// Results2(f()).Done(site).

type results1[A any] struct {
	a A
}

func Results1[A any](a A) results1[A] {
	return results1[A]{a}
}

func (r results1[A]) Done(site uint32) A {
	if active.Load() != 0 {
		end(site, Copy(r.a))
	}
	return r.a
}

type results2[A, B any] struct {
	a A
	b B
}

func Results2[A, B any](a A, b B) results2[A, B] {
	return results2[A, B]{a, b}
}

func (r results2[A, B]) Done(site uint32) (A, B) {
	if active.Load() != 0 {
		end(site, Copy(r.a), Copy(r.b))
	}
	return r.a, r.b
}

type results3[A, B, C any] struct {
	a A
	b B
	c C
}

func Results3[A, B, C any](a A, b B, c C) results3[A, B, C] {
	return results3[A, B, C]{a, b, c}
}

func (r results3[A, B, C]) Done(site uint32) (A, B, C) {
	if active.Load() != 0 {
		end(site, Copy(r.a), Copy(r.b), Copy(r.c))
	}
	return r.a, r.b, r.c
}

type results4[A, B, C, D any] struct {
	a A
	b B
	c C
	d D
}

func Results4[A, B, C, D any](a A, b B, c C, d D) results4[A, B, C, D] {
	return results4[A, B, C, D]{a, b, c, d}
}

func (r results4[A, B, C, D]) Done(site uint32) (A, B, C, D) {
	if active.Load() != 0 {
		end(site, Copy(r.a), Copy(r.b), Copy(r.c), Copy(r.d))
	}
	return r.a, r.b, r.c, r.d
}

type results5[A, B, C, D, E any] struct {
	a A
	b B
	c C
	d D
	e E
}

func Results5[A, B, C, D, E any](a A, b B, c C, d D, e E) results5[A, B, C, D, E] {
	return results5[A, B, C, D, E]{a, b, c, d, e}
}

func (r results5[A, B, C, D, E]) Done(site uint32) (A, B, C, D, E) {
	if active.Load() != 0 {
		end(site, Copy(r.a), Copy(r.b), Copy(r.c), Copy(r.d), Copy(r.e))
	}
	return r.a, r.b, r.c, r.d, r.e
}

type results6[A, B, C, D, E, F any] struct {
	a A
	b B
	c C
	d D
	e E
	f F
}

func Results6[A, B, C, D, E, F any](a A, b B, c C, d D, e E, f F) results6[A, B, C, D, E, F] {
	return results6[A, B, C, D, E, F]{a, b, c, d, e, f}
}

func (r results6[A, B, C, D, E, F]) Done(site uint32) (A, B, C, D, E, F) {
	if active.Load() != 0 {
		end(site, Copy(r.a), Copy(r.b), Copy(r.c), Copy(r.d), Copy(r.e), Copy(r.f))
	}
	return r.a, r.b, r.c, r.d, r.e, r.f
}
