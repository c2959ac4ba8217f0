//! Tells which code reaches beyond a test: to the clock, chance, the network, files or a framework's state.

use api::names;
use ir::{Callee, Effect, Op, Reach};

use crate::classes::{Access, Classes, Model, Static};

/// Libraries' static methods, as patterns.
const VARYING: &str = "java.time.*.now org.joda.time.*.now java.util.UUID.randomUUID DateUtil.now DateUtil.today \
    DateUtil.current* DateUtil.this* DateUtil.tomorrow DateUtil.yesterday LocalDateTimeUtil.now IdUtil.*UUID \
    IdUtil.*Id IdUtil.*IdStr IdWorker.get* RandomUtil.randomString* RandomUtil.randomNumbers RandomStringUtils.random*";
const OUTSIDE: &str = "*ContextHolder.get* *ContextHolder.current* *ContextHolder.peek SpringUtil.get* \
    SpringUtil.publishEvent SecurityUtils.getSubject StpUtil.* AopContext.currentProxy RpcContext.get* \
    TransactionAspectSupport.currentTransactionStatus TransactionSynchronizationManager.* \
    WebApplicationContextUtils.get* ServletUriComponentsBuilder.fromCurrent* FacesContext.getCurrentInstance \
    HttpUtil.get HttpUtil.post HttpUtil.download* MailUtil.send* RuntimeUtil.exec* NetUtil.getLocal* \
    FileUtil.read* FileUtil.write* FileUtil.del FileUtil.copy* FileUtil.exist FileUtils.read* FileUtils.write* \
    FileUtils.copy* FileUtils.delete* FileUtils.force* Transport.send java.net.InetAddress.get* \
    java.sql.DriverManager.getConnection";
/// How the names of other calls to the outside start.
const OTHER_CALLS: &str = "java.io.FileInputStream java.io.FileOutputStream java.io.FileReader java.io.FileWriter \
    java.lang.InheritableThreadLocal.get java.lang.ProcessBuilder.start java.lang.Runtime.exec \
    java.lang.ThreadLocal.get java.net.Socket java.net.URL.open java.net.http.HttpClient java.nio.file.Files. \
    cn.hutool.http.HttpRequest okhttp3.OkHttpClient org.apache.hc.client5. org.apache.http.impl.client. \
    org.springframework.web.client.RestTemplate redis.clients.";
/// How the names of libraries' clients end.
const CLIENTS: &str = "Client DataSource Pool Template";

fn lists(patterns: &str, name: &str) -> bool {
    let method = name.rsplit('.').next().unwrap_or_default();
    // Most calls are ruled out by the method's name, which is much quicker than the whole pattern.
    let may_fit = |pattern: &&str| {
        let own = pattern.rsplit('.').next().unwrap_or_default();
        method.starts_with(own.split('*').next().unwrap_or_default())
    };
    patterns.split_whitespace().filter(may_fit).any(|pattern| names(pattern, name))
}

pub(super) fn of_library_method(name: &str) -> Option<Reach> {
    [(OUTSIDE, Reach::Outside), (VARYING, Reach::Varying)]
        .into_iter()
        .find_map(|(patterns, reach)| lists(patterns, name).then_some(reach))
}

pub(super) fn of_operation(classes: &Classes, op: &Op) -> Option<Reach> {
    match op {
        Op::Call(call) => match &call.callee {
            Callee::External(name, Effect::Varies) => {
                Some(if ir::is_setting(name) { Reach::Outside } else { Reach::Varying })
            }
            Callee::External(name, Effect::Any) => {
                let is_listed = OTHER_CALLS.split_whitespace().any(|start| name.starts_with(start));
                is_listed.then_some(Reach::Outside).or_else(|| of_library_method(name))
            }
            _ => None,
        },
        Op::GlobalAddress(global) => {
            let Static::Field(field) = classes.global(*global)? else { return None };
            let (field, held) = (&classes[field], classes.class_of(classes[field].typed.ty)?);
            let is_collaborator = matches!(held.model, Model::Interface | Model::Object)
                && !held.package.starts_with("java.")
                && !held.name.contains("Log");
            // A framework fills such a field at start-up, and a test cannot.
            let is_wired =
                !field.is_final && field.access == Access::Private && held.ty != classes[field.owner].ty;
            let is_client = held.file.is_none() && CLIENTS.split(' ').any(|end| held.name.ends_with(end));
            (is_collaborator && (is_wired || is_client)).then_some(Reach::Outside)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pure_helpers_stay_real() {
        let reach = of_library_method;
        assert_eq!(reach("java.time.LocalDate.now"), Some(Reach::Varying));
        assert_eq!(reach("cn.hutool.core.util.IdUtil.fastSimpleUUID"), Some(Reach::Varying));
        assert_eq!(reach("cn.hutool.extra.spring.SpringUtil.getBean"), Some(Reach::Outside));
        assert_eq!(
            reach("org.springframework.RequestContextHolder.getRequestAttributes"),
            Some(Reach::Outside)
        );
        for pure in ["java.time.LocalDate.of", "cn.hutool.core.io.FileUtil.extName", "a.StringUtils.isBlank"]
        {
            assert_eq!(reach(pure), None, "{pure}");
        }
    }
}
