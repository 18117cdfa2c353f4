package jdk.internal.vm.annotation;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** For javac only. In a class of the boot loader, stack traces leave this method out. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Hidden {}
