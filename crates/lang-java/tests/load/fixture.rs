//! Maven projects in temporary directories.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use pathsmith_lang_java::load;
use pathsmith_lang_java::source::Sources;
use tempfile::TempDir;

pub const JUNIT_5: &str = "org.junit.jupiter:junit-jupiter:5.11.4:test";

/// In GBK: `class Greeting { static final String TEXT = "你好"; }`.
const GREETING: &[u8] =
    b"package shop.model;\r\nclass Greeting { static final String TEXT = \"\xC4\xE3\xBA\xC3\"; }\r\n";

const ITEM: &str = "package shop.model;
@lombok.Getter @lombok.Builder
public class Item { private final String sku; private final int cents; }";

const SHAPE: &str = "package shop.model;
public interface Shape {
    double area();
    class Square implements Shape {
        public double side;
        public double area() { return side * side; }
    }
}";

const DESK: &str = "\u{feff}package shop.app;
import java.io.*;
import java.util.*;
import shop.model.*;

public class Desk {
    public enum Tier { BASIC, GOLD }
    interface Repository<T> { Optional<T> find(long id) throws IOException; }
    interface Items extends Repository<Item> {}
    private static class Secret {}

    static int limit = 3;
    static final Comparator<Item> BY_PRICE = new Comparator<Item>() {
        public int compare(Item a, Item b) { return a.getCents() - b.getCents(); }
    };
    private Items items;
    private int served;

    public class Ticket {}

    public int getServed() { return served; }
    public void setServed(int served) { this.served = served; }
    void serve(Tier tier, Map<String, List<Item>> carts, Shape shape, Reader notes) { served++; }
    static <T extends Number & Comparable<T>> T larger(T a, T b) { return a.compareTo(b) > 0 ? a : b; }
    void hide(Secret secret) {}
    private void tidy() {}
}";

/// Each dependency is `group:artifact:version:scope`.
pub fn pom(artifact: &str, dependencies: &[&str], rest: &str) -> String {
    let dependency = |coordinates: &&str| {
        let parts = ["groupId", "artifactId", "version", "scope"].into_iter().zip(coordinates.split(':'));
        let elements: String = parts.map(|(tag, value)| format!("<{tag}>{value}</{tag}>")).collect();
        format!("<dependency>{elements}</dependency>")
    };
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>{artifact}</artifactId>\
         <version>1</version><dependencies>{}</dependencies>{rest}</project>",
        dependencies.iter().map(dependency).collect::<String>()
    )
}

pub fn settings(release: u32, encoding: &str, configuration: &str) -> String {
    format!(
        "<properties><maven.compiler.release>{release}</maven.compiler.release><project.build.sourceEncoding>\
         {encoding}</project.build.sourceEncoding></properties><build><plugins><plugin><artifactId>\
         maven-compiler-plugin</artifactId><version>3.13.0</version><configuration>{configuration}\
         </configuration></plugin></plugins></build>"
    )
}

pub fn write(root: &Path, name: &str, content: impl AsRef<[u8]>) {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// The module `app`, loaded from its own directory. It needs its sibling `app-model`, which is not installed.
pub static SHOP: LazyLock<(TempDir, Sources)> = LazyLock::new(|| {
    let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let root = home.path().join("my shop");
    let modules =
        "<packaging>pom</packaging><modules><module>app</module><module>app-model</module></modules>";
    write(&root, "pom.xml", pom("parent", &[], modules));
    let lombok = ["org.projectlombok:lombok:1.18.42:provided"];
    write(&root, "app-model/pom.xml", pom("app-model", &lombok, &settings(8, "GBK", "")));
    write(&root, "app-model/src/main/java/shop/model/Greeting.java", GREETING);
    write(&root, "app-model/src/main/java/shop/model/Item.java", ITEM);
    write(&root, "app-model/src/main/java/shop/model/Shape.java", SHAPE);
    let needs =
        ["shop:app-model:1:compile", "junit:junit:4.13.2:test", "org.mockito:mockito-core:5.20.0:test"];
    write(&root, "app/pom.xml", pom("app", &needs, &settings(11, "UTF-8", "")));
    write(&root, "app/src/main/java/shop/app/Desk.java", DESK);
    let (sources, _) = load::check(&root.join("app"), &Default::default()).unwrap();
    (home, sources)
});
