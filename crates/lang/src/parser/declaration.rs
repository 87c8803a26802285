//! Declarations, with namespaces, templates and the bodies of functions.

use std::rc::Rc;

use super::Parser;
use super::names::NameKind;
use crate::ast::*;
use crate::diagnostic::{Error, Result, bail};
use crate::lexer::TokenKind;

impl Parser<'_> {
    /// Parses one thing at file level.
    pub(super) fn item(&mut self, items: &mut Vec<Stmt>) {
        let start = self.peek().span;
        let is_linkage = self.at("extern") && self.ahead(1).kind == TokenKind::Text;
        let is_namespace =
            self.at("namespace") || self.at("inline") && self.ahead(1).is("namespace");
        self.recovering(|parser| {
            if parser.at("}") {
                bail!(start, "this `}}` closes nothing");
            } else if is_namespace {
                parser.nested(|parser| parser.namespace(items))?;
            } else if is_linkage {
                parser.position += 2;
                if parser.at("{") {
                    items.append(&mut parser.nested(Self::items)?);
                }
            } else if !parser.eat(";") {
                items.push(parser.declaration_statement()?);
            }
            Ok(())
        });
        if !is_linkage && !is_namespace {
            self.unit.parts.push(self.span_from(start));
        }
    }

    fn items(&mut self) -> Result<Vec<Stmt>> {
        self.expect("{")?;
        let mut items = Vec::new();
        while !self.at("}") && !self.at_end() {
            self.item(&mut items);
        }
        self.expect("}").map(|()| items)
    }

    fn namespace(&mut self, items: &mut Vec<Stmt>) -> Result<()> {
        if self.ahead(2).is("=") {
            return self.declaration_statement().map(|alias| items.push(alias));
        }
        let is_inline = self.eat("inline");
        let start = self.advance().span;
        // There is one file, so a namespace without a name hides nothing.
        if self.at("{") {
            items.append(&mut self.items()?);
            self.unit.unnamed_namespaces.push(self.span_from(start));
            return Ok(());
        }
        let name = self.identifier()?;
        self.names.declare(&name.name, NameKind::Namespace);
        let inner = self.scoped(Some(&name.name), |parser| {
            let mut inner = Vec::new();
            if parser.at("::") {
                parser.namespace(&mut inner).map(|()| inner)
            } else {
                parser.items()
            }
        })?;
        let span = self.span_from(start);
        items.push(Stmt { kind: StmtKind::Namespace(name.clone(), inner), span });
        if is_inline {
            self.names.include(&name.name);
            items.push(Stmt { kind: StmtKind::UsingNamespace(Path::of(name)), span });
        }
        Ok(())
    }

    pub(super) fn declaration_statement(&mut self) -> Result<Stmt> {
        let start = self.peek().span;
        let is_alias = self.ahead(2).is("=");
        let kind = if self.eat("static_assert") {
            self.expect("(")?;
            let condition = self.assignment()?;
            let message = if self.eat(",") { self.text()? } else { Vec::new() };
            self.expect(")")?;
            StmtKind::StaticAssert(condition, String::from_utf8_lossy(&message).into())
        } else if is_alias && self.eat("namespace") {
            let (name, _, path) = (self.identifier()?, self.advance(), self.path()?);
            self.names.declare(&name.name, NameKind::Namespace);
            self.names.alias(&name.name, &path.last.name.name);
            StmtKind::NamespaceAlias(name, path)
        } else if !is_alias && self.eat("using") {
            self.using()?
        } else {
            self.position += usize::from(self.at("extern") && self.ahead(1).is("template"));
            // An explicit instance asks for what a use would make anyway.
            let is_instance = !self.ahead(1).is("<") && self.eat("template");
            let declaration = self.templated()?;
            let kind = match is_instance {
                true => StmtKind::Block(Vec::new()),
                false => StmtKind::Declaration(Rc::new(declaration)),
            };
            return Ok(Stmt { kind, span: self.span_from(start) });
        };
        self.expect_semicolon()?;
        Ok(Stmt { kind, span: self.span_from(start) })
    }

    fn using(&mut self) -> Result<StmtKind> {
        if self.eat("namespace") {
            let path = self.path()?;
            self.names.include(&path.last.name.name);
            return Ok(StmtKind::UsingNamespace(path));
        }
        self.eat("typename");
        let (kind, path) = (self.scan_path(0).and_then(|path| path.kind), self.path()?);
        kind.inspect(|&kind| self.names.declare(&path.last.name.name, kind));
        Ok(StmtKind::Using(path))
    }

    /// A declaration after any number of `template <…>`.
    fn templated(&mut self) -> Result<Declaration> {
        if !self.eat("template") {
            return if self.eat("using") { self.alias() } else { self.declaration() };
        }
        self.expect("<")?;
        self.scoped(None, |parser| {
            let parameters = parser.list(">", Self::template_parameter)?;
            parser.names.begin_template();
            let mut declaration = parser.templated()?;
            let qualifiers =
                declaration.declarators.iter().flat_map(|it| &it.declarator.qualifiers);
            if qualifiers.into_iter().any(|it| it.arguments.is_some()) {
                declaration.template = declaration.class_template.replace(parameters);
            } else {
                declaration.template = Some(parameters);
            }
            Ok(declaration)
        })
    }

    fn template_parameter(&mut self) -> Result<TemplateParameter> {
        let start = self.peek().span;
        if self.at("template") {
            return Err(Error::unsupported(start, "templates as parameters of templates are"));
        }
        let is_type = self.at("class")
            || self.at("typename") && !self.ahead(2).is("::") && !self.ahead(2).is("<");
        self.position += usize::from(is_type);
        let mut value_type = if is_type { None } else { Some(self.type_name()?) };
        let (is_pack, name) = match &mut value_type {
            Some(ty) => (ty.declarator.is_pack, ty.declarator.name.take()),
            None => (self.eat("..."), self.identifier().ok()),
        };
        let name = name.unwrap_or_else(|| Ident::new("", start));
        self.names.declare(&name.name, if is_type { NameKind::Type } else { NameKind::Value });
        let default = if self.eat("=") { Some(self.type_or_value()?) } else { None };
        Ok(TemplateParameter { name, value_type, default, is_pack })
    }

    /// `using Name = Type;`, which is a `typedef`.
    fn alias(&mut self) -> Result<Declaration> {
        let name = self.identifier()?;
        self.expect("=")?;
        let TypeName { mut specifiers, mut declarator } = self.type_name()?;
        self.expect_semicolon()?;
        let span = self.span_from(name.span);
        (specifiers.keywords.is_typedef, declarator.name) = (true, Some(name));
        self.declare(&specifiers, &declarator);
        let declarators = vec![InitDeclarator { declarator, initializer: None, intrinsic: None }];
        Ok(Declaration::new(specifiers, declarators, span))
    }

    pub(super) fn declare(&mut self, specifiers: &Specifiers, declarator: &Declarator) {
        let is_type = specifiers.keywords.is_typedef;
        let names = declarator.name.iter().chain(&declarator.parts);
        for Ident { name, .. } in names.filter(|_| declarator.qualifiers.is_empty()) {
            self.names.declare(name, if is_type { NameKind::Type } else { NameKind::Value });
        }
    }

    fn declaration(&mut self) -> Result<Declaration> {
        let specifiers = self.specifiers()?;
        let span = specifiers.span;
        let mut declaration = Declaration::new(specifiers, Vec::new(), span);
        declaration.position.set(self.position);
        let mut more = !self.at(";");
        while more {
            let declarator = self.init_declarator(&declaration.specifiers)?;
            let is_function = declarator.declarator.function().is_some();
            declaration.declarators.push(declarator);
            if self.at_body(&declaration) {
                // A class comes back for the bodies of its methods.
                if self.class.is_none() {
                    self.definition(&declaration)?;
                }
                return Ok(Declaration { span: self.span_from(span), ..declaration });
            } else if is_function && self.at("=") && self.ahead(1).is("0") {
                self.position += 2;
                declaration.specifiers.keywords.is_pure = true;
            } else if is_function && self.eat("=") {
                let definition =
                    if self.at("delete") { Definition::Deleted } else { Definition::Defaulted };
                if !self.eat("delete") {
                    self.expect("default")?;
                }
                _ = declaration.definition.set(definition);
            }
            more = self.eat(",");
        }
        self.expect_semicolon()?;
        Ok(Declaration { span: self.span_from(span), ..declaration })
    }

    pub(super) fn init_declarator(&mut self, specifiers: &Specifiers) -> Result<InitDeclarator> {
        let mut declarator = self.declarator()?;
        if self.class.is_some() && declarator.function().is_none() && self.eat(":") {
            declarator.width = Some(self.binary(1)?.into());
            self.declare(specifiers, &declarator);
            return Ok(InitDeclarator { declarator, initializer: None, intrinsic: None });
        }
        let Some(name) = &declarator.name else { return Err(self.unexpected("a name")) };
        self.declare(specifiers, &declarator);
        let (mut intrinsic, mut initializer) = (None, None);
        if name.span.is_builtin() && self.eat("asm") {
            self.expect("(")?;
            intrinsic = Some(String::from_utf8_lossy(&self.text()?).into());
            self.expect(")")?;
        }
        if declarator.function().is_none() {
            initializer = match self.eat("=") {
                true => Some(Initializer::Value(self.assignment()?)),
                false => self.direct_initializer()?,
            };
        }
        Ok(InitDeclarator { declarator, initializer, intrinsic })
    }

    /// `(arguments)` or `{list}`, if one is here.
    pub(super) fn direct_initializer(&mut self) -> Result<Option<Initializer>> {
        Ok(if self.at("{") {
            Some(Initializer::Value(self.nested(Self::primary)?))
        } else if self.eat("(") {
            Some(Initializer::Arguments(self.arguments()?))
        } else {
            None
        })
    }

    /// Whether the body of this declaration comes next.
    pub(super) fn at_body(&self, declaration: &Declaration) -> bool {
        matches!(&declaration.declarators[..], [only] if only.declarator.function().is_some())
            && (self.at("{") || self.at(":"))
    }

    /// Parses a function's body, and a constructor's list before it.
    pub(super) fn definition(&mut self, declaration: &Declaration) -> Result<()> {
        let declarator = &declaration.declarators[0].declarator;
        let outer = (std::mem::replace(&mut self.in_function, true), self.class.take());
        let closer = std::mem::take(&mut self.closer);
        let definition = self.within(&declarator.qualifiers, |parser| {
            for TemplateParameter { name, value_type, .. } in declaration.template_parameters() {
                let kind = if value_type.is_some() { NameKind::Value } else { NameKind::Type };
                parser.names.declare(&name.name, kind);
            }
            for Parameter { ty, .. } in declarator.function().iter().flat_map(|it| &it.parameters) {
                parser.declare(&ty.specifiers, &ty.declarator);
            }
            let mut members = Vec::new();
            while parser.eat(if members.is_empty() { ":" } else { "," }) {
                let (name, value) = (parser.path()?, parser.direct_initializer()?);
                members.push((name, value.ok_or_else(|| parser.unexpected("`(`"))?));
            }
            Ok(Definition::Code(members, parser.block()?))
        })?;
        if outer.1.is_some() && !outer.0 {
            self.unit.parts.push(self.span_from(declaration.span));
        }
        ((self.in_function, self.class), self.closer) = (outer, closer);
        _ = declaration.definition.set(definition);
        declaration.position.set(self.position);
        Ok(())
    }

    /// Parses in a new scope inside the class or namespace that some qualifiers name.
    pub(super) fn within<T>(
        &mut self,
        qualifiers: &[Segment],
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        qualifiers.iter().for_each(|owner| self.names.enter(Some(&owner.name.name)));
        let result = self.scoped(None, parse);
        qualifiers.iter().for_each(|_| self.names.leave());
        result
    }
}
