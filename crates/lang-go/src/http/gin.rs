//! What is known of gin, from version 1.8 on.

use std::collections::BTreeMap;

use ir::RequestPart::{self, Cookie, Form, Header, Json, Key, PathValue, Query};
use ir::{Call, Callee, FunctionId, Kind, Op, Operand, Program, Route, TypeId, Types};

use super::trace::{Code, holds};

pub const PACKAGE: &str = "github.com/gin-gonic/gin";
pub const CONTEXT: &str = "*github.com/gin-gonic/gin.Context";
pub const ENGINE: &str = "*github.com/gin-gonic/gin.Engine";
pub const GROUP: &str = "*github.com/gin-gonic/gin.RouterGroup";

/// The type of the values that the project leaves under each key.
pub type KeysLeft = BTreeMap<String, TypeId>;

/// `Context.Param`, of a function's or a type's full name.
pub fn member(name: &str) -> Option<&str> {
    name.trim_start_matches('*').strip_prefix(PACKAGE)?.strip_prefix('.')
}

pub fn context_method(name: &str) -> Option<&str> {
    member(name)?.strip_prefix("Context.")
}

/// The part whose name a call takes.
pub fn named_part(name: &str) -> Option<RequestPart> {
    if matches!(member(name)?, "Params.ByName" | "Params.Get") {
        return Some(PathValue);
    }
    Some(match context_method(name)? {
        "Param" => PathValue,
        "Query" | "DefaultQuery" | "GetQuery" | "QueryArray" | "GetQueryArray" => Query,
        "PostForm" | "DefaultPostForm" | "GetPostForm" | "PostFormArray" | "GetPostFormArray" => Form,
        "GetHeader" => Header,
        "Cookie" => Cookie,
        "GetRawData" | "GetQueryMap" | "GetPostFormMap" => return None,
        "MustGet" | "Value" => Key,
        getter if getter.starts_with("Get") => Key,
        _ => return None,
    })
}

/// How a binding call ends, such as `JSON`; nothing if it chooses by the request.
fn format_of(name: &str) -> Option<&str> {
    let rest = context_method(name)?.split_once("Bind")?.1;
    Some(rest.strip_prefix("BodyWith").or(rest.strip_prefix("With")).unwrap_or(rest))
}

/// Whether a call may go by the request's content type.
pub fn negotiates(name: &str) -> bool {
    format_of(name) == Some("")
}

/// The type that a call binds, and the part of the request that it takes the values from.
pub fn binding<'a>(
    code: &Code<'a>,
    (function, name, args): (FunctionId, &str, &'a [Operand]),
    route: Option<&Route>,
) -> Option<(TypeId, RequestPart)> {
    let (program, format) = (code.program, format_of(name)?);
    let target = code.pointee(function, args.get(1)?)?;
    let given = args.get(2).and_then(|binding| code.global(function, binding));
    let method = route.map_or("", |route| &route.method);
    let is_form = has_tag(&program.types, target, "form") && !has_tag(&program.types, target, "json");
    let source = match given.map_or(format, |global| &program[global].name) {
        "" if method != "GET" && !is_form => Json,
        "" | "Form" if ["POST", "PUT", "PATCH"].contains(&method) => Form,
        "" | "Form" | "Query" => Query,
        "JSON" => Json,
        "Uri" => PathValue,
        "Header" => Header,
        _ => return None,
    };
    Some((target, source))
}

fn has_tag(types: &Types, ty: TypeId, key: &str) -> bool {
    types.fields(ty).iter().any(|field| super::rules::tag(field, key).is_some())
}

pub fn keys_left(program: &Program) -> KeysLeft {
    let mut left = KeysLeft::new();
    for function in program.function_ids().filter(|_| program.types.find(CONTEXT).is_some()) {
        let code = Code { program, functions: vec![function] };
        for (_, name, args) in code.calls() {
            if let (Some("Set"), [_, key, value]) = (context_method(name), args)
                && let Some(ty) = code.held_type(function, value)
            {
                left.extend(code.texts(function, key).into_iter().map(|key| (key.to_owned(), ty)));
            }
        }
    }
    left
}

/// What a test gives for one of gin's interfaces of routers.
pub fn router_behind(types: &Types, interface: TypeId) -> Option<TypeId> {
    member(&types[interface].key).filter(|name| matches!(*name, "IRouter" | "IRoutes"))?;
    types.find(ENGINE).or(types.find(GROUP))
}

/// Whether a test gets values of this struct from gin, and never from a literal.
pub fn is_made_by_gin(types: &Types, ty: TypeId) -> bool {
    matches!(types.kind(ty), Kind::Struct(_))
        && matches!(member(&types[ty].key), Some("Context" | "Engine" | "RouterGroup"))
}

/// Each function that is given a router, with that router's type.
pub fn routers(program: &Program) -> Vec<(FunctionId, TypeId)> {
    let (types, mut found) = (&program.types, Vec::new());
    for router in [ENGINE, GROUP].into_iter().filter_map(|key| types.find(key)) {
        let is_given =
            |ty| holds(program, ty, &types[router].key) || router_behind(types, ty) == Some(router);
        let takes = |id: &FunctionId| program[*id].params.iter().any(|it| is_given(program[*id][*it].ty));
        found.extend(program.function_ids().filter(takes).map(|id| (id, router)));
    }
    found
}

/// Whether the function calls one of these members of gin.
pub fn calls_any(program: &Program, function: FunctionId, members: &[&str]) -> bool {
    program[function].instructions().any(|it| {
        matches!(&it.op, Op::Call(Call { callee: Callee::External(name, _), .. })
            if member(name).is_some_and(|name| members.contains(&name)))
    })
}
