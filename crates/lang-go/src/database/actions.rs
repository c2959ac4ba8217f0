//! What each function of the database libraries does.

use ir::{Call, Callee, Database, DatabaseAction as Action, FunctionId, IfMissing, LocalId, Program, TypeId};

use super::handles::{GORM, SQL, SQLX};

const CURSORS: [&str; 4] = [
    "*database/sql.Row",
    "*database/sql.Rows",
    "*github.com/jmoiron/sqlx.Row",
    "*github.com/jmoiron/sqlx.Rows",
];

/// The library's name for a call, and its action. An interface's method counts as that of a library type
/// which implements it.
pub(super) fn of_call(
    program: &Program,
    function: FunctionId,
    call: &Call,
    targets: &[LocalId],
) -> Option<(String, Action)> {
    let (caller, types) = (&program[function], &program.types);
    let is_cursor = |ty: TypeId| CURSORS.contains(&&*types[ty].key);
    let name = match &call.callee {
        Callee::External(name, _) => name.clone(),
        Callee::Method(receiver, method) => {
            let interface = caller.type_of(receiver);
            let cursors = CURSORS.iter().filter_map(|key| types.find(key));
            let mut real = program.database.handles.iter().copied().chain(cursors);
            match &types[interface].name {
                Some(name) if name.package == SQL && name.name == "Result" => {
                    format!("{SQL}.Result.{method}")
                }
                // The interfaces of gorm's generic API.
                Some(name) if GORM.contains(&&*name.package) && !name.arguments.is_empty() => {
                    return Some((format!("{}.{}.{method}", name.package, name.name), Action::Other));
                }
                // These are too common to say what is behind an interface.
                _ if ["Close", "Err", "Next", "Ping"].contains(&&**method)
                    && types[interface].methods.len() < 3 =>
                {
                    return None;
                }
                _ => types
                    .method(real.find(|ty| types.implements(*ty, interface))?, method)?
                    .function
                    .clone()?,
            }
        }
        // The caller of a wrapper is where its rows are scanned.
        Callee::Function(id, _) if targets.first().is_some_and(|it| is_cursor(caller[*it].ty)) => {
            return Some((program[*id].key.clone(), Action::Open));
        }
        _ => return None,
    };
    let action = of_name(&name)?;
    let gives_handle =
        || targets.first().is_some_and(|it| program.database.handles.contains(&caller[*it].ty));
    (action != Action::Refine || gives_handle()).then_some((name, action))
}

pub(super) fn of_name(name: &str) -> Option<Action> {
    let after = |package: &str| name.strip_prefix(package)?.strip_prefix('.');
    if let Some(rest) = GORM.into_iter().find_map(after) {
        return of_gorm(rest);
    }
    let rest = after(SQL).or_else(|| after(SQLX))?;
    let (receiver, method) = rest.split_once('.').unwrap_or(("", rest));
    let has_context = method.ends_with("Context");
    let method = method.trim_start_matches("Must").trim_end_matches("Context");
    Some(match (receiver, method) {
        ("Row" | "Rows", "Scan" | "StructScan") => Action::Scan,
        ("Row" | "Rows", "Err") => Action::Stopped,
        ("Rows", "Next") => Action::Next,
        ("Result", "RowsAffected") => Action::Changed,
        ("" | "DB" | "Tx" | "Conn" | "Stmt" | "NamedStmt", _) => match method {
            "Query" | "Queryx" | "QueryRow" | "QueryRowx" | "NamedQuery" => Action::Open,
            "Get" => Action::Read(1 + usize::from(has_context), IfMissing::Fails),
            "Select" => Action::Read(1 + usize::from(has_context), IfMissing::Succeeds),
            "Exec" | "NamedExec" => Action::Write,
            "Begin" | "Beginx" | "BeginTx" | "BeginTxx" => Action::Ask(Database::BEGIN),
            "Commit" => Action::Ask(Database::COMMIT),
            "Rollback" => Action::Ask(Database::ROLLBACK),
            "Prepare" | "Preparex" | "PrepareNamed" => Action::Ask(Database::PREPARE),
            "Ping" => Action::Ask(Database::PING),
            "Close" if receiver == "DB" => Action::Ask(Database::CLOSE),
            _ => return None,
        },
        _ => return None,
    })
}

fn of_gorm(name: &str) -> Option<Action> {
    Some(match name.split_once('.').unwrap_or(("", name)) {
        ("DB", "First" | "Take" | "Last") => Action::Read(1, IfMissing::Fails),
        ("DB", "Find" | "Scan" | "Count" | "Related" | "FirstOrInit") => Action::Read(1, IfMissing::Succeeds),
        ("DB", "FirstOrCreate") => Action::Read(1, IfMissing::Inserts),
        ("DB", "Pluck") => Action::Read(2, IfMissing::Succeeds),
        ("DB", "Row" | "Rows") => Action::Open,
        ("DB", "ScanRows") => Action::Scan,
        ("DB", "Create" | "CreateInBatches" | "Save" | "Delete" | "Exec") => Action::Write,
        ("DB", "Update" | "Updates" | "UpdateColumn" | "UpdateColumns") => Action::Write,
        ("DB", "Begin" | "BeginTx") => Action::Ask(Database::BEGIN),
        ("DB", "Commit") => Action::Ask(Database::COMMIT),
        ("DB", "Rollback") => Action::Ask(Database::ROLLBACK),
        ("DB", "Close") => Action::Ask(Database::CLOSE),
        ("DB", "Transaction") => Action::Transact,
        ("DB", "RecordNotFound") | ("", "IsRecordNotFoundError") => Action::IsMissing,
        ("DB", "AutoMigrate" | "FindInBatches" | "Connection") | ("Association", _) => Action::Other,
        ("DB", _) => Action::Refine,
        _ => return None,
    })
}
