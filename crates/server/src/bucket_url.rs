//! The setting `archive_url`.

use rusty_s3::UrlStyle;

/// The bucket, and the folder in it.
///
/// The URL is like `https://HOST/BUCKET/FOLDER`, where the folder is optional, or like `https://BUCKET.HOST`.
pub fn read_url(url: &str, region: &str) -> Option<(rusty_s3::Bucket, String)> {
    let url: hyper::Uri = url.parse().ok().filter(|url: &hyper::Uri| url.query().is_none())?;
    let (scheme, authority) = (url.scheme_str()?, url.authority()?.as_str());
    let path = url.path().trim_matches('/');
    let (host, style, name, folder) = match path.split_once('/') {
        Some((name, folder)) => (authority, UrlStyle::Path, name, format!("{folder}/")),
        None if !path.is_empty() => (authority, UrlStyle::Path, path, String::new()),
        None => {
            let (name, host) = authority.split_once('.')?;
            (host, UrlStyle::VirtualHost, name, String::new())
        }
    };
    let endpoint = format!("{scheme}://{host}").parse().ok()?;
    Some((rusty_s3::Bucket::new(endpoint, style, name.to_owned(), region.to_owned()).ok()?, folder))
}

#[test]
fn a_bucket_is_named_in_the_path_or_in_the_host() {
    let read = |url| read_url(url, "auto").map(|(bucket, folder)| format!("{}{folder}", bucket.base_url()));
    assert_eq!(read("http://127.0.0.1:8333/games/").unwrap(), "http://127.0.0.1:8333/games/");
    assert_eq!(read("https://s3.example/games/eu/live").unwrap(), "https://s3.example/games/eu/live/");
    assert_eq!(read("https://games.s3.example").unwrap(), "https://games.s3.example/");
    assert_eq!([read("s3://games"), read("http://127.0.0.1:8333"), read("http://minio:9000")], [None, None, None]);
}
