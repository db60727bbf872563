//! The client of an S3-compatible store, set to give up while the uploader is still there to be told.

use std::time::Duration;

use anyhow::{Context, ensure};
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, RetryConfig};
use reqwest::Url;

/// How long a store that takes connections may stay silent, besides the time for the content.
const PATIENCE: Duration = Duration::from_secs(8);
const SLOWEST_BYTES_PER_SECOND: u64 = 1024 * 1024;

pub fn open(url: &Url) -> anyhow::Result<PrefixStore<AmazonS3>> {
    let bucket = url.host_str().context("the storage address names no bucket")?;
    let builder = AmazonS3Builder::from_env();
    let setting = |key| builder.get_config_value(&key).unwrap_or_default();
    // Without keys, the client would ask a cloud's metadata address for some.
    ensure!(
        !setting(AmazonS3ConfigKey::AccessKeyId).is_empty()
            && !setting(AmazonS3ConfigKey::SecretAccessKey).is_empty(),
        "S3 storage needs the variables AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
    );
    ensure!(
        !setting(AmazonS3ConfigKey::Endpoint).starts_with("http:")
            || setting(AmazonS3ConfigKey::Client(ClientConfigKey::AllowHttp)) != "false",
        "AWS_ENDPOINT is not encrypted; on a private network, set AWS_ALLOW_HTTP=true"
    );
    let retry = RetryConfig { max_retries: 3, retry_timeout: Duration::from_secs(3), ..Default::default() };
    let store = builder
        .with_bucket_name(bucket)
        .with_retry(retry)
        // The client has one limit for files of every size, so `in_time` takes its place.
        .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "1h")
        .build()
        .context("cannot open the file store")?;
    Ok(PrefixStore::new(store, Path::from_url_path(url.path())?))
}

pub async fn in_time<T>(
    bytes: u64,
    request: impl Future<Output = object_store::Result<T>>,
) -> object_store::Result<T> {
    let limit = PATIENCE + Duration::from_secs(bytes / SLOWEST_BYTES_PER_SECOND);
    tokio::time::timeout(limit, request).await.unwrap_or_else(|_| {
        let source = format!("no answer in {} seconds", limit.as_secs()).into();
        Err(object_store::Error::Generic { store: "S3", source })
    })
}
