//! What a library call with no model may do. Proofs rest on this, so what is not listed may do anything.

use ir::{Effect, Kind, Operand, TypeId};

use super::split_key;
use crate::lower::context::Lowerer;

/// These keep no state and no callbacks, so they can only work on what their arguments point to.
const PURE_PACKAGES: &[&str] = &[
    "bytes",
    "cmp",
    "crypto/md5",
    "crypto/sha1",
    "crypto/sha256",
    "crypto/sha512",
    "encoding/base32",
    "encoding/base64",
    "encoding/binary",
    "encoding/hex",
    "html",
    "maps",
    "math",
    "math/big",
    "math/bits",
    "math/cmplx",
    "net/netip",
    "net/url",
    "path",
    "regexp",
    "slices",
    "sort",
    "strconv",
    "strings",
    "time",
    "unicode",
    "unicode/utf16",
    "unicode/utf8",
];

/// Functions, by the start of their key, that write through no argument. They call back only through
/// a function or an interface with methods.
const READERS: &[&str] = &[
    "bytes.Clone",
    "bytes.Fields",
    "bytes.Join",
    "bytes.Repeat",
    "bytes.Replace",
    "bytes.Runes",
    "bytes.Split",
    "bytes.Title",
    "bytes.To",
    "bytes.Trim",
    "bytes.NewReader",
    "bytes.Buffer.Len",
    "bytes.Buffer.String",
    "bytes.Buffer.Bytes",
    "crypto/md5.Sum",
    "crypto/sha1.Sum",
    "crypto/sha256.Sum",
    "crypto/sha512.Sum",
    "crypto/hmac.Equal",
    "crypto/subtle.ConstantTimeCompare",
    "encoding/base64.Encoding.DecodeString",
    "encoding/base64.Encoding.EncodeToString",
    "encoding/binary.bigEndian.Uint",
    "encoding/binary.littleEndian.Uint",
    "encoding/hex.EncodeToString",
    "encoding/json.Valid",
    "maps.Clone",
    "maps.Equal",
    "maps.Keys",
    "maps.Values",
    "math/big.Float.Cmp",
    "math/big.Float.Sign",
    "math/big.Int.BitLen",
    "math/big.Int.Cmp",
    "math/big.Int.Int64",
    "math/big.Int.Is",
    "math/big.Int.Sign",
    "math/big.Int.String",
    "math/big.Int.Text",
    "math/big.Int.Uint64",
    "math/big.Rat.Cmp",
    "math/big.Rat.Sign",
    "net.IP.Equal",
    "net.IP.Is",
    "net.IP.String",
    "net.IP.To",
    "net.JoinHostPort",
    "net.ParseCIDR",
    "net.ParseIP",
    "net.SplitHostPort",
    "net/http.Header.Get",
    "net/http.Header.Values",
    "net/http.Request.Context",
    "net/http.StatusText",
    "net/url.URL.Hostname",
    "net/url.URL.IsAbs",
    "net/url.URL.Port",
    "net/url.URL.Query",
    "net/url.URL.String",
    "net/url.Values.Encode",
    "net/url.Values.Get",
    "net/url.Values.Has",
    "path.Join",
    "path/filepath.Base",
    "path/filepath.Clean",
    "path/filepath.Dir",
    "path/filepath.Ext",
    "path/filepath.IsAbs",
    "path/filepath.Join",
    "path/filepath.Match",
    "path/filepath.Rel",
    "path/filepath.Split",
    "path/filepath.ToSlash",
    "reflect.DeepEqual",
    "reflect.TypeOf",
    "reflect.Value.IsNil",
    "reflect.Value.Kind",
    "reflect.Value.Len",
    "regexp.Match",
    "regexp.Regexp.Find",
    "regexp.Regexp.Match",
    "regexp.Regexp.ReplaceAll",
    "regexp.Regexp.Split",
    "slices.BinarySearch",
    "slices.Clone",
    "slices.Compare",
    "slices.Contains",
    "slices.Equal",
    "slices.Index",
    "slices.IsSorted",
    "slices.Max",
    "slices.Min",
    "sort.Search",
    "strings.NewReplacer",
    "strings.Replacer.Replace",
    "time.Date",
    "time.ParseInLocation",
    "time.Time.In",
    "unicode.I",
    "unicode/utf8.Decode",
    "unicode/utf8.Valid",
    // What these write, the program can only read through further calls.
    "strings.Builder.",
    "sync.Mutex.Unlock",
    "sync.RWMutex.RUnlock",
    "sync.RWMutex.Unlock",
    "sync.WaitGroup.Add",
    "sync.WaitGroup.Done",
];

const OBSERVERS: &[&str] = &["fmt.Errorf", "fmt.Print", "fmt.Sprint", "errors.Unwrap"];

const VARYING: &[&str] = &[
    "math/rand.",
    "math/rand/v2.",
    "os.Environ",
    "os.Executable",
    "os.ExpandEnv",
    "os.Getenv",
    "os.Getegid",
    "os.Geteuid",
    "os.Getgid",
    "os.Getpid",
    "os.Getppid",
    "os.Getuid",
    "os.Getwd",
    "os.Hostname",
    "os.LookupEnv",
    "os.TempDir",
    "os.UserHomeDir",
    "runtime.GOMAXPROCS",
    "runtime.NumCPU",
    "runtime.NumGoroutine",
    "runtime.Version",
    "time.Now",
    "time.Since",
    "time.Until",
    "crypto/rand.Text",
    "github.com/google/uuid.New",
];

pub const FILE_CALLS: ir::FileCalls = ir::FileCalls {
    all: &[
        "os.Lstat",
        "os.Open",
        "os.Read",
        "os.Stat",
        "io/ioutil.Read",
        "path/filepath.Eval",
        "path/filepath.Glob",
        "path/filepath.Walk",
    ],
    writes: &[
        "os.Ch",
        "os.Create",
        "os.Remove",
        "os.Rename",
        "os.Truncate",
        "os.WriteFile",
        "io/ioutil.WriteFile",
    ],
    places: &["os.TempDir", "os.User", "HOME", "TMPDIR"],
};

impl Lowerer<'_> {
    pub fn effect_of(&self, key: &str, args: &[Operand]) -> Effect {
        let is_in = |list: &[&str]| list.iter().any(|start| key.starts_with(start));
        let all_plain = args.iter().all(|arg| self.is_plain(self.type_of(arg)));
        let calls_back = args.iter().any(|arg| self.has_code(self.type_of(arg)));
        if is_in(VARYING) && all_plain {
            Effect::Varies
        } else if is_in(OBSERVERS) {
            Effect::Observes
        } else if is_in(READERS) && !calls_back || PURE_PACKAGES.contains(&split_key(key).0) && all_plain {
            // Other goroutines get their turn during a sleep.
            if key == "time.Sleep" { Effect::Any } else { Effect::None }
        } else {
            Effect::Any
        }
    }

    fn has_code(&self, ty: TypeId) -> bool {
        match self.kind(ty) {
            Kind::Interface => !self.program.types[ty].methods.is_empty(),
            kind => matches!(kind, Kind::Function(_)),
        }
    }

    /// Whether a value of the type leads to no memory and no code.
    fn is_plain(&self, ty: TypeId) -> bool {
        match self.kind(ty) {
            Kind::Bool | Kind::Int { .. } | Kind::Float { .. } | Kind::Text | Kind::Time => true,
            Kind::Array(element, _) => self.is_plain(*element),
            Kind::Struct(fields) => fields.iter().all(|field| self.is_plain(field.ty)),
            _ => false,
        }
    }
}
