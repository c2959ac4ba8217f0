package pathsmith.runner;

/** What lasts from one case to the next. */
record Stage(Catalog catalog, Tracer tracer, Statics statics, World world) {}
