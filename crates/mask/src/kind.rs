//! The kinds of data that are masked.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Name,
    Username,
    Address,
    Postcode,
    Coordinate,
    BirthDate,
    Email,
    Phone,
    NationalId,
    Card,
    Iban,
    /// Any other number that stands for a person: of a bank account, a vehicle or a device.
    Account,
    Ip,
    Token,
    Password,
    #[default]
    Other,
}

impl Kind {
    /// As the configuration and a record's `masked` field spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Username => "username",
            Self::Address => "address",
            Self::Postcode => "postcode",
            Self::Coordinate => "coordinate",
            Self::BirthDate => "birth_date",
            Self::Email => "email",
            Self::Phone => "phone",
            Self::NationalId => "national_id",
            Self::Card => "card",
            Self::Iban => "iban",
            Self::Account => "account",
            Self::Ip => "ip",
            Self::Token => "token",
            Self::Password => "password",
            Self::Other => "other",
        }
    }
}
