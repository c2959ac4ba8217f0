//! The parts of the JDK and of Spring that tests may use to build inputs. None of them touches anything outside the test,
//! or depends on the machine.

use crate::classes::{Class, Classes, FieldId, Method, MethodId};

/// Classes with their members: `(…)` is a constructor, and a name without brackets is a constant. Parameters have
/// simple type names, and then the names that guide their values. The most natural come first.
const OFFERED: &[(&str, &[&str])] = &[
    ("java.lang.Object", &[]),
    ("java.lang.String", &["CASE_INSENSITIVE_ORDER"]),
    ("java.io.StringReader", &["(String text)"]),
    ("java.io.BufferedReader", &["(Reader reader)"]),
    ("java.io.StringWriter", &["()"]),
    ("java.io.PrintWriter", &["(Writer writer)"]),
    ("java.io.ByteArrayInputStream", &["(byte[] content)"]),
    ("java.io.ByteArrayOutputStream", &["()"]),
    ("java.io.PrintStream", &["(OutputStream stream)"]),
    ("java.io.DataInputStream", &["(InputStream stream)"]),
    ("java.io.DataOutputStream", &["(OutputStream stream)"]),
    ("java.io.ObjectOutputStream", &["(OutputStream stream)"]),
    ("java.io.CharArrayWriter", &["()"]),
    ("java.io.BufferedWriter", &["(Writer writer)"]),
    ("java.io.BufferedInputStream", &["(InputStream stream)"]),
    ("java.io.PushbackInputStream", &["(InputStream stream)"]),
    ("java.io.PushbackReader", &["(Reader reader)"]),
    ("java.io.File", &["(String path)", "toPath()"]),
    ("java.net.URI", &["create(String url)"]),
    ("java.nio.ByteBuffer", &["wrap(byte[] content)"]),
    ("java.nio.CharBuffer", &["wrap(char[] content)"]),
    ("java.nio.charset.StandardCharsets", &["UTF_8", "ISO_8859_1", "US_ASCII", "UTF_16"]),
    ("java.math.MathContext", &["DECIMAL64", "DECIMAL32"]),
    ("java.security.MessageDigest", &["getInstance(String algorithm)"]),
    ("java.sql.Timestamp", &["(long millis)"]),
    ("java.text.DecimalFormatSymbols", &["(Locale locale)"]),
    ("java.text.DecimalFormat", &["(String pattern,DecimalFormatSymbols symbols)"]),
    ("java.text.NumberFormat", &["getInstance(Locale locale)", "getPercentInstance(Locale locale)"]),
    ("java.text.DateFormat", &["getDateInstance(int style,Locale locale)", "setTimeZone(TimeZone zone)"]),
    ("java.text.SimpleDateFormat", &["(String pattern,Locale locale)"]),
    ("java.text.MessageFormat", &["(String pattern,Locale locale)"]),
    ("java.text.FieldPosition", &["(int field)"]),
    ("java.text.ParsePosition", &["(int index)"]),
    ("java.text.AttributedString", &["(String text)"]),
    ("java.time.LocalTime", &["of(int hour,int minute)", "NOON", "MIDNIGHT"]),
    ("java.time.MonthDay", &["of(int month,int day)"]),
    ("java.time.Period", &["ofDays(int days)", "ofMonths(int months)"]),
    ("java.time.Year", &["of(int year)"]),
    ("java.time.YearMonth", &["of(int year,int month)"]),
    ("java.time.ZoneOffset", &["UTC", "ofHours(int hours)"]),
    ("java.time.format.DateTimeFormatter", &["ISO_LOCAL_DATE", "ISO_DATE_TIME"]),
    ("java.util.AbstractMap.SimpleEntry", &["(Object key,Object value)"]),
    ("java.util.BitSet", &["()", "set(int index)"]),
    ("java.util.Calendar", &["setTime(Date date)", "set(int year,int month,int day)"]),
    (
        "java.util.GregorianCalendar",
        &["(int year,int month,int day)", "(int year,int month,int day,int hour,int minute,int second)"],
    ),
    ("java.util.Collections", &["reverseOrder()", "emptyIterator()", "enumeration(Collection items)"]),
    ("java.util.Currency", &["getInstance(Locale locale)", "getInstance(String currency)"]),
    (
        "java.util.Locale",
        &["US", "GERMANY", "FRENCH", "ROOT", "(String language,String country,String variant)"],
    ),
    ("java.util.Formatter", &["(Locale locale)"]),
    ("java.util.OptionalDouble", &["of(double value)", "empty()"]),
    ("java.util.OptionalInt", &["of(int value)", "empty()"]),
    ("java.util.OptionalLong", &["of(long value)", "empty()"]),
    ("java.util.Properties", &["()", "setProperty(String key,String value)"]),
    ("java.util.Random", &["(long seed)"]),
    ("java.util.Scanner", &["(String text)"]),
    ("java.util.StringJoiner", &["(CharSequence separator)"]),
    ("java.util.StringTokenizer", &["(String text)"]),
    ("java.util.TimeZone", &["getTimeZone(String zone)"]),
    ("java.util.TreeMap", &["(Map entries)"]),
    ("java.util.TreeSet", &["(Collection items)"]),
    ("java.util.Vector", &["(Collection items)", "iterator()", "listIterator()"]),
    ("java.util.UUID", &["(long high,long low)"]),
    ("java.util.concurrent.ConcurrentHashMap", &["(Map entries)"]),
    ("java.util.concurrent.atomic.AtomicBoolean", &["(boolean value)"]),
    ("java.util.concurrent.atomic.AtomicInteger", &["(int value)"]),
    ("java.util.concurrent.atomic.AtomicLong", &["(long value)"]),
    ("java.util.concurrent.atomic.AtomicIntegerArray", &["(int[] values)"]),
    ("java.util.concurrent.atomic.AtomicLongArray", &["(long[] values)"]),
    ("java.util.concurrent.atomic.AtomicReference", &["(Object value)"]),
    ("java.util.logging.Level", &["INFO", "FINE", "SEVERE"]),
    ("java.util.regex.Pattern", &["compile(String regex)", "matcher(CharSequence text)"]),
    ("java.util.stream.Stream", &["of(Object[] items)"]),
    ("javax.xml.namespace.QName", &["(String name)", "(String uri,String name)"]),
    ("org.springframework.web.context.request.ServletRequestAttributes", &["(HttpServletRequest request)"]),
    ("java.awt.Color", &["RED", "BLUE", "WHITE", "BLACK"]),
    ("java.awt.GradientPaint", &["(float x1,float y1,Color first,float x2,float y2,Color second)"]),
    ("java.awt.TexturePaint", &["(BufferedImage image,Rectangle2D anchor)"]),
    ("java.awt.event.ActionEvent", &["(Object source,int id,String command)"]),
    ("java.awt.BasicStroke", &["(float width)"]),
    ("java.awt.Font", &["(String name,int style,int size)"]),
    ("java.awt.AlphaComposite", &["SrcOver", "Src"]),
    ("java.awt.geom.Rectangle2D.Double", &["(double x,double y,double width,double height)"]),
    ("java.awt.geom.Ellipse2D.Double", &["(double x,double y,double width,double height)"]),
    ("java.awt.geom.Line2D.Double", &["(double x1,double y1,double x2,double y2)"]),
    ("java.awt.geom.Point2D.Double", &["(double x,double y)"]),
    ("java.awt.geom.Arc2D.Double", &["(Rectangle2D bounds,double start,double extent,int type)"]),
    ("java.awt.geom.GeneralPath", &["(Shape shape)"]),
    ("java.awt.geom.AffineTransform", &["()"]),
    ("java.awt.Dimension", &["(int width,int height)"]),
    ("java.awt.Insets", &["(int top,int left,int bottom,int right)"]),
    ("java.awt.Point", &["(int x,int y)"]),
    ("java.awt.Polygon", &["()", "addPoint(int x,int y)"]),
    ("java.awt.Rectangle", &["(int x,int y,int width,int height)"]),
    ("java.awt.image.BufferedImage", &["(int width,int height,int imageType)", "createGraphics()"]),
    ("java.awt.Graphics", &["getFontMetrics()"]),
    ("org.springframework.data.domain.PageRequest", &["of(int index,int pageSize)"]),
    ("org.springframework.data.domain.Sort", &["unsorted()"]),
    ("org.springframework.ui.ExtendedModelMap", &[]),
];

/// The classes whose members must be known.
pub(crate) fn classes() -> impl Iterator<Item = &'static str> {
    OFFERED.iter().map(|(class, _)| *class)
}

pub(super) fn offers(class: &Class) -> bool {
    rank(&class.source_name()) < OFFERED.len()
}

/// Where a class stands among those on offer; all others come after them.
pub(super) fn rank(class: &str) -> usize {
    classes().position(|offered| offered == class).unwrap_or(OFFERED.len())
}

/// The methods on offer with the names of their parameters, and the constants.
pub(super) fn members(known: &Classes) -> (Vec<(MethodId, Vec<&'static str>)>, Vec<FieldId>) {
    let (mut methods, mut constants) = (Vec::new(), Vec::new());
    for (class, members) in OFFERED {
        let Some(class) = known.find(class).map(|id| &known[id]) else { continue };
        for member in *members {
            let Some((name, params)) = member.trim_end_matches(')').split_once('(') else {
                constants.extend(class.fields.iter().filter(|field| known[**field].name == *member));
                continue;
            };
            let (types, names): (Vec<&str>, _) =
                params.split(',').filter_map(|param| param.split_once(' ')).unzip();
            let matches = |method: &Method| {
                let declared = method.signature.split(['(', ',', ')']).skip(1).filter(|ty| !ty.is_empty());
                method.name == if name.is_empty() { "<init>" } else { name }
                    && declared.filter_map(|ty| ty.rsplit('.').next()).eq(types.iter().copied())
            };
            methods.extend(class.methods.iter().find(|id| matches(&known[**id])).map(|id| (*id, names)));
        }
    }
    (methods, constants)
}

pub(super) fn makes_exception(method: &Method) -> bool {
    let params = ["", "java.lang.String", "java.lang.String,java.lang.Throwable", "java.lang.String,int"];
    let declared = method.signature.strip_prefix("<init>(").and_then(|rest| rest.strip_suffix(')'));
    declared.is_some_and(|declared| params.contains(&declared))
}

/// Of a class from any other library, tests use only what a framework would.
pub(super) fn is_bean_member(method: &Method) -> bool {
    let is_simple = |ty: &str| !ty.contains('.') || ty.starts_with("java.lang.");
    method.signature == "<init>()"
        || !method.is_static
            && method.name.starts_with("set")
            && matches!(&method.params[..], [value] if is_simple(&value.typed.erased))
}
