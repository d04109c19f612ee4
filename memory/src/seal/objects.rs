//! The object store beneath Lance: local files, sealed and synced.

use std::{fmt, future::ready, mem, sync::Arc};

use async_trait::async_trait;
use bytes::Bytes;
use futures::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use object_store::{
    CopyMode, CopyOptions, GetOptions, GetResult, GetResultPayload, ListResult, MultipartUpload, ObjectMeta,
    ObjectStore, ObjectStoreExt, PutMode, PutMultipartOptions, PutOptions, PutPayload, PutResult, Result, UploadPart,
    local::LocalFileSystem, path::Path,
};

use super::{Vault, format, layout};

const NAME: &str = "sealed";

/// Locations are relative to the vault, so the data folder can move.
#[derive(Clone, Debug)]
pub(crate) struct SealedObjects {
    files: Arc<LocalFileSystem>,
    vault: Arc<Vault>,
    /// Whether a read puts a wrong byte right.
    mends: bool,
}

impl SealedObjects {
    pub(crate) fn new(vault: Arc<Vault>, mends: bool) -> Result<Self> {
        let files = Arc::new(LocalFileSystem::new_with_prefix(vault.path(""))?.with_fsync(true));
        Ok(Self { files, vault, mends })
    }
}

impl fmt::Display for SealedObjects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAME)
    }
}

fn failure(source: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> object_store::Error {
    object_store::Error::Generic { store: NAME, source: source.into() }
}

/// A damaged file is still listed, so that it is never taken for an absent one. Reading it fails.
fn with_plain_size(meta: ObjectMeta) -> ObjectMeta {
    ObjectMeta { size: format::plain_size(meta.size).unwrap_or(meta.size), ..meta }
}

/// Lance would take a sync tool's copy of a manifest for a manifest.
fn is_stray(meta: &ObjectMeta) -> bool {
    let name = meta.location.as_ref();
    name.starts_with(layout::DATABASE) && !layout::is_sealed_file(name)
}

#[async_trait]
impl ObjectStore for SealedObjects {
    async fn put_opts(&self, location: &Path, payload: PutPayload, options: PutOptions) -> Result<PutResult> {
        let name = location.to_string();
        let sealed = self.vault.run(move |vault| vault.seal(&name, &Bytes::from(payload))).await.map_err(failure)?;
        self.files.put_opts(location, sealed.into(), options).await
    }

    async fn put_multipart_opts(
        &self,
        location: &Path,
        options: PutMultipartOptions,
    ) -> Result<Box<dyn MultipartUpload>> {
        if !options.attributes.is_empty() {
            return Err(object_store::Error::NotImplemented {
                operation: "attributes".into(),
                implementer: NAME.into(),
            });
        }
        Ok(Box::new(Upload { objects: self.clone(), location: location.clone(), parts: Vec::new() }))
    }

    async fn get_opts(&self, location: &Path, mut options: GetOptions) -> Result<GetResult> {
        let (wanted, is_head) = (options.range.take(), options.head);
        let GetResult { payload, meta, attributes, extensions, .. } = self.files.get_opts(location, options).await?;
        let GetResultPayload::File(file, _) = payload else { return Err(failure("expected a local file")) };
        let (meta, name) = (with_plain_size(meta), location.to_string());
        let range = match wanted {
            Some(wanted) => wanted.as_range(meta.size).map_err(|error| failure(format!("{name}: {error}")))?,
            None => 0..meta.size,
        };
        let mut plain = Vec::new();
        if !is_head {
            let range = range.clone();
            let mends = self.mends;
            let read = self.vault.run(move |vault| vault.unseal(&name, file, mends, |reader| reader.read(range)));
            plain = read.await.map_err(failure)?;
        }
        let payload = GetResultPayload::Stream(stream::iter([Ok(plain.into())]).boxed());
        Ok(GetResult { payload, meta, range, attributes, extensions })
    }

    fn delete_stream(&self, locations: BoxStream<'static, Result<Path>>) -> BoxStream<'static, Result<Path>> {
        self.files.delete_stream(locations)
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        self.files.list(prefix).try_filter(|meta| ready(!is_stray(meta))).map_ok(with_plain_size).boxed()
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        let listed = self.files.list_with_delimiter(prefix).await?;
        let objects = listed.objects.into_iter().filter(|meta| !is_stray(meta)).map(with_plain_size).collect();
        Ok(ListResult { objects, ..listed })
    }

    /// A file is bound to its name, so a copy is sealed afresh.
    async fn copy_opts(&self, from: &Path, to: &Path, options: CopyOptions) -> Result<()> {
        let mode = match options.mode {
            CopyMode::Overwrite => PutMode::Overwrite,
            CopyMode::Create => PutMode::Create,
        };
        let plain = self.get(from).await?.bytes().await?;
        self.put_opts(to, plain.into(), mode.into()).await.map(drop)
    }
}

/// Parts wait in RAM, since the last chunk is sealed differently from the rest.
#[derive(Debug)]
struct Upload {
    objects: SealedObjects,
    location: Path,
    parts: Vec<Bytes>,
}

#[async_trait]
impl MultipartUpload for Upload {
    fn put_part(&mut self, part: PutPayload) -> UploadPart {
        self.parts.extend(part);
        Box::pin(async { Ok(()) })
    }

    async fn complete(&mut self) -> Result<PutResult> {
        self.objects.put(&self.location, PutPayload::from_iter(mem::take(&mut self.parts))).await
    }

    async fn abort(&mut self) -> Result<()> {
        self.parts.clear();
        Ok(())
    }
}
