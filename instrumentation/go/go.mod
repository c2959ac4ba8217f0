module pathsmith/instrumentation

go 1.12
